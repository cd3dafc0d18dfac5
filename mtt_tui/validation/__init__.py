"""Checking a Rasa project, as `rasa data validate` does."""
