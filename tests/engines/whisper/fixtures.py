"""Import `whisper_model` into a test module or a conftest.py to use real recognition."""

import pytest

from mtt_tui.engines.whisper.models import prepare_model
from mtt_tui.engines.whisper.recogniser import require_speech
from mtt_tui.model.errors import EngineUnusable, InputError


@pytest.fixture(scope="session")
def whisper_model():
    """Whisper base as a folder, for `--asr-engine local=FOLDER`.

    It is set up before each test's cache is isolated, so it stays in the user's cache and is fetched once.
    """
    try:
        require_speech()
    except InputError as error:
        pytest.skip(str(error))
    try:
        return prepare_model(None).folder
    except EngineUnusable as error:
        pytest.skip(f"needs Whisper base: {error}")
