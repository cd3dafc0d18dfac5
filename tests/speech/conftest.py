from tests.speech.fixtures import whisper_model

__all__ = ["whisper_model"]
