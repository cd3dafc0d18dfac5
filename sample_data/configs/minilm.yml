# TF-IDF with MiniLM sentence vectors, for English. It needs the `embeddings` extra, and downloads 90 MB once.
engine: local
intents:
  embeddings: all-MiniLM-L6-v2
  cost: 0.5
