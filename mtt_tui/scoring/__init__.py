"""Verdicts and metrics: pure functions of cases, answers and rules."""
