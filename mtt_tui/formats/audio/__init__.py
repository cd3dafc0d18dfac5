"""Recordings, and where they are."""
