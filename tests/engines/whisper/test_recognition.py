"""The real model on the sample's clips."""

import asyncio
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.whisper.engine import LocalWhisper
from mtt_tui.formats.audio.wav import read_clip
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import Case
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
    assert whisper.info.label.endswith("prompted")


async def test_a_prompt_does_not_turn_silence_or_noise_into_words(whisper_model):
    noise = np.random.default_rng(0).normal(0, 1000, 32000).astype("<i2").tobytes()
    async with engine(whisper_model, training=TRAINING) as whisper:
        for pcm in (bytes(64000), noise, bytes(2)):
            heard = await whisper.recognise(Clip(Path("clip.wav"), pcm, 16000))
            assert (heard.text, heard.confidence) == ("", None)


async def test_a_language_that_the_model_lacks_is_refused(whisper_model):
    with pytest.raises(InputError, match="does not know the language tlh"):
        await engine(whisper_model, language="tlh").__aenter__()


def test_a_converted_trsx_runs_from_audio_once_it_names_a_clip(whisper_model, mtt, bench):
    shutil.copy(SAMPLE / "project.trsx", "project.trsx")
    spoken = load_dataset(SAMPLE / "truth.tsv").cases[0]
    sample = (
        '<sample intentref="iBookFlight" excluded="true">I need a flight from'
        '<annotation conceptref="eDepartureCity">Boston</annotation>to'
        '<annotation conceptref="eArrivalCity">Denver</annotation>'
        '<annotation conceptref="eDepartureDate">tomorrow</annotation></sample>'
    )
    project = Path("project.trsx")
    project.write_text(project.read_text().replace("<samples>", f"<samples>{sample}"))
    truth = Path(mtt("convert", "-i", project, "-eo").out.strip())
    header, row = (line.split("\t") for line in truth.read_text().splitlines()[:2])
    assert row[header.index("transcription")] == spoken.text
    row[header.index("codedWvnm")] = spoken.audio
    annotation = json.loads(row[header.index("annotation")])
    annotation["eArrivalCity"]["canonical"] = next(
        a.value for a in spoken.entities if a.name == "eArrivalCity"
    )
    row[header.index("annotation")] = json.dumps(annotation)
    truth.write_text("\t".join(header) + "\n" + "\t".join(row) + "\n")

    engine = f"local={whisper_model}"
    result = mtt(
        "run", truth, "--mode", "asr+nlu", "--asr-engine", engine, "--audio", SAMPLE / "audio", "--out", "run"
    )

    (case,) = bench.cases("run")
    assert (result.status, case["status"], case["asr_fallback"]) == (0, "passed", False)
    assert "Denver" in case["heard"]
