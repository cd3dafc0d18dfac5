"""Rasa's NLU data, domain and project layout."""
