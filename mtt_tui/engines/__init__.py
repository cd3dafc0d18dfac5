"""Engines: one narrow protocol per kind, and one module or folder per engine."""
