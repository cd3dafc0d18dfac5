"""Rasa 1.10 to 3.x over its HTTP API, at an address or on a private server."""
