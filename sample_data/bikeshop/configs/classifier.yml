# The same, with a linear classifier for what no story shows.
engine: local
dialogue:
  max_history: 5
  classifier: true
