"""Changes to the training data: making them, keeping them with a run, and putting them in its files."""
