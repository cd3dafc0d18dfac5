from tests.engines.whisper.fixtures import whisper_model

__all__ = ["whisper_model"]
