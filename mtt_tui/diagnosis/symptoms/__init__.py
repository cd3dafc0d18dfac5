"""Failures grouped by what they share, the most rewarding fix first."""
