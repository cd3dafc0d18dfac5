"""A Mix project's TRSX."""
