"""Normalising text, and showing it safely."""
