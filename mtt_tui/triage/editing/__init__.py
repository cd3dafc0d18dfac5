"""Correcting a run's truth, and saving that to the user's files."""
