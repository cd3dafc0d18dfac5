"""Training and comparing dialogue models."""
