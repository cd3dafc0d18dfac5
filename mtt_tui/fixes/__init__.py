"""Changing the truth, the rules and the training data, and saving those changes."""
