"""Whole jobs, as both the app and the command line start them."""
