"""What the cells' scores add up to."""
