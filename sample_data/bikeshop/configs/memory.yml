# Rules, forms and memorised stories alone: what no story shows gets the fallback action.
engine: local
dialogue:
  max_history: 5
  classifier: false
