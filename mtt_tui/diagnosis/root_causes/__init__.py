"""Root causes: what probes of the engine prove about failures, and what the training data makes likely."""
