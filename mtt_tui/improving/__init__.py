"""Trying changes on cases that they never saw, and ranking them."""
