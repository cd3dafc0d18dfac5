from tests.engines.mix.conftest import mix

__all__ = ["mix"]
