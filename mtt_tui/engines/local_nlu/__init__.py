"""The built-in NLU baseline: a linear classifier for intents, a CRF for entities, a grammar for dates."""
