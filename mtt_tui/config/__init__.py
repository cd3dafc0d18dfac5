"""Flags over files over defaults, giving one frozen `RunSpec`."""
