"""Rasa's stories and rules, in YAML and Markdown."""
