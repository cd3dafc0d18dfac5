"""Any NLU service that answers HTTP requests with JSON."""
