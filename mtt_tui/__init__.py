"""Test speech and language-understanding models against a truth file."""

__version__ = "0.1.0"
