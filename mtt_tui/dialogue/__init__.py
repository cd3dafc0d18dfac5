"""Replaying stories against a bot."""
