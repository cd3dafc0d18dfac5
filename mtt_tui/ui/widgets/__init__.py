"""Widgets, and the functions that draw results as text."""
