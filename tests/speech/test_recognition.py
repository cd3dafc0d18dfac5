"""The real model on the sample's clips."""

import asyncio
from pathlib import Path

import numpy as np
import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.whisper.engine import LocalWhisper
from mtt_tui.formats.wav import read_clip
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import Annotation, Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from tests.paths import SAMPLE

TRAINING = Dataset(Path("project.trsx"), "trsx", (Case("to Oslo", "book", (Annotation("city", "Oslo"),)),))


def engine(model, **context):
    return LocalWhisper(EngineSpec("local", str(model)), EngineContext(**context))


async def test_a_telephone_clip_is_heard_the_same_way_each_time(whisper_model):
    clip = read_clip(SAMPLE / "audio" / "phone-01.wav")
    async with engine(whisper_model, language="eng-USA", training=TRAINING) as whisper:
        first, second = await asyncio.gather(whisper.recognise(clip), whisper.recognise(clip))
    assert "from Oslo to Dublin" in first.text
    assert 0.5 < first.confidence <= 1
    assert first == second
    assert "project.trsx" in whisper.info.notes[0]


async def test_a_prompt_does_not_turn_silence_or_noise_into_words(whisper_model):
    noise = np.random.default_rng(0).normal(0, 1000, 32000).astype("<i2").tobytes()
    async with engine(whisper_model, training=TRAINING) as whisper:
        for pcm in (bytes(64000), noise, bytes(2)):
            heard = await whisper.recognise(Clip(Path("clip.wav"), pcm, 16000))
            assert (heard.text, heard.confidence) == ("", None)


async def test_a_language_that_the_model_lacks_is_refused(whisper_model):
    with pytest.raises(InputError, match="does not know the language tlh"):
        await engine(whisper_model, language="tlh").__aenter__()
