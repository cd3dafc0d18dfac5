from tests.engines.rasa.conftest import no_token, stand_in

__all__ = ["no_token", "stand_in"]
