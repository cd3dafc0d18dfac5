"""The runner that asks engines, and the store that keeps their answers."""
