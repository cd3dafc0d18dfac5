"""The built-in NLU baseline: a linear classifier for intents, a CRF for entities, grammars for values."""
