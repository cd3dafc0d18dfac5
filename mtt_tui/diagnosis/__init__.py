"""What is wrong with a run: its symptoms, root causes, suspects and breakdowns."""
