"""Nuance Mix: NLU over gRPC or JSON, and streaming ASR over gRPC."""
