"""Cross-validating and comparing NLU pipelines."""
