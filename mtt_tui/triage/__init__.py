"""From a list of failures to their causes and their fixes."""
