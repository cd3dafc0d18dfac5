"""Rows where the truth file, rather than the engine, is probably wrong. Suspicion never changes a score."""
