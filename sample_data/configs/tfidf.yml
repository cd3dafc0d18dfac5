# The built-in baseline as it is by default: TF-IDF over words and characters. It downloads nothing.
engine: local
intents:
  cost: 1.0
