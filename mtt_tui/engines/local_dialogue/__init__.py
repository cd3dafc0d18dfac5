"""The built-in dialogue baseline: rules, forms, memorised stories and a linear classifier."""
