import asyncio
import json
import os
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.local_nlu.cache import cached_model
from mtt_tui.engines.local_nlu.config import TrainingSettings
from mtt_tui.engines.local_nlu.engine import LocalNlu
from mtt_tui.engines.local_nlu.model_file import load_model, pack_model
from mtt_tui.engines.local_nlu.training import train_model
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.errors import InputError

MANIFEST = "mtt-nlu-model.json"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MTT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def saved(mtt, rasa_file):
    return Path(mtt("train", "nlu").out.strip())


def was_trained(dataset, language=None):
    activities = []
    cached_model(dataset, TrainingSettings(language), lambda activity, done: activities.append(activity))
    return bool(activities)


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        parts = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in parts.items():
            archive.writestr(member, change(content) if member == name else content)


@pytest.mark.parametrize("size", ["small", "large"])
def test_same_data_gives_the_same_bytes_in_threads(rasa_file, monkeypatch, size):
    if size == "large":
        # The trainer for large sets is the one that shuffles.
        monkeypatch.setattr("mtt_tui.engines.local_nlu.tagger_training._THOROUGH_BUDGET", 0)
    dataset = load_dataset(rasa_file)
    with ThreadPoolExecutor(2) as pool:
        contents = set(pool.map(lambda _: pack_model(train_model(dataset)).content, range(3)))
    assert len(contents) == 1


def test_same_data_gives_the_same_bytes_in_another_process(saved, cache):
    command = [sys.executable, "-m", "mtt_tui", "train", "nlu", "--out", "other.zip"]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True, capture_output=True)
    assert Path("other.zip").read_bytes() == saved.read_bytes()


async def test_a_saved_model_answers_like_a_fresh_one(saved, rasa_file, cache):
    dataset = load_dataset(rasa_file)
    async with (
        LocalNlu(EngineSpec("local"), EngineContext(training=dataset)) as fresh,
        LocalNlu(EngineSpec("local", "models"), EngineContext()) as loaded,
    ):
        for text in [*(case.text for case in dataset.cases), "from la paz"]:
            assert await loaded.interpret(text) == await fresh.interpret(text)
    assert fresh.info.label == "built-in baseline, from nlu.yml"
    assert (loaded.info.label, loaded.info.model) == (
        f"built-in baseline, model {saved.name}",
        fresh.info.model,
    )
    assert [(case.text, case.intent, case.entities) for case in loaded.training_samples] == [
        (case.text, case.intent, case.entities) for case in dataset.cases
    ]


async def test_the_engine_needs_something_to_learn_from():
    with pytest.raises(InputError, match="--train"):
        await LocalNlu(EngineSpec("local"), EngineContext()).__aenter__()


async def test_cancelling_stops_the_training(rasa_file, cache):
    started, cancelled = threading.Event(), threading.Event()

    def progress(activity, done):
        started.set()
        cancelled.wait(30)

    context = EngineContext(training=load_dataset(rasa_file), progress=progress)
    task = asyncio.create_task(LocalNlu(EngineSpec("local"), context).__aenter__())
    await asyncio.to_thread(started.wait, 30)
    task.cancel()
    await asyncio.wait([task])
    cancelled.set()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert not cache.exists()


def test_predicting_does_not_import_scikit_learn(saved):
    script = (
        "import pathlib, sys; from mtt_tui.engines.local_nlu import cache;"
        "cache.load_model(pathlib.Path(sys.argv[1])).model.predict('hello');"
        "print({'sklearn', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, saved], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "cannot be read"),
        (lambda path: path.write_bytes(b""), "not a model"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not a model"),
        (lambda path: path.write_bytes(path.read_bytes()[:500]), "damaged"),
        (lambda path: rewrite(path, "entities.crfsuite", lambda crf: crf[:8] + crf[:7:-1]), "damaged"),
        (lambda path: rewrite(path, MANIFEST, lambda _: "[]"), "damaged"),
        (lambda path: rewrite(path, MANIFEST, lambda _: json.dumps({"format": 3})), "newer mtt"),
    ],
)
def test_a_bad_model_file_is_refused(saved, spoil, message):
    spoil(saved)
    with pytest.raises(InputError, match=message):
        load_model(saved)


def test_the_cache_goes_by_content(rasa_file, cache):
    dataset = load_dataset(rasa_file)
    moved = replace(dataset, path=Path("elsewhere"), cases=tuple(replace(c, line=1) for c in dataset.cases))
    assert was_trained(dataset)
    assert not was_trained(moved, "en-GB")
    assert was_trained(dataset, "fr")
    assert was_trained(replace(dataset, cases=dataset.cases[1:]))
    assert was_trained(replace(dataset, lexicon=replace(dataset.lexicon, synonyms={"brew": "coffee"})))


def test_a_damaged_cache_entry_is_replaced(rasa_file, cache):
    dataset = load_dataset(rasa_file)
    was_trained(dataset)
    (entry,) = (cache / "nlu").glob("*.mtt-model")
    entry.write_bytes(entry.read_bytes()[:-40])
    assert [was_trained(dataset), was_trained(dataset)] == [True, False]


def test_an_unwritable_cache_is_no_error(rasa_file, cache):
    cache.write_text("a file where the folder should be")
    assert cached_model(load_dataset(rasa_file), TrainingSettings()).model.predict("hello").intent == "greet"


def test_the_cache_stays_bounded(rasa_file, cache, monkeypatch):
    monkeypatch.setattr("mtt_tui.engines.local_nlu.cache.MODELS_KEPT", 1)
    was_trained(load_dataset(rasa_file), "en")
    was_trained(load_dataset(rasa_file), "fr")
    assert len({path.resolve() for path in (cache / "nlu").iterdir()}) == 1
