"""Splits, cross-validation, and comparisons of configurations."""
