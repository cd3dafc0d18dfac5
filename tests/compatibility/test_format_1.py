"""What the first version stored. Every later one must pass these with the fixtures as they are."""

import gzip
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from mtt_tui.config.options import RunOptions
from mtt_tui.config.remembered import remember, with_remembered_choices
from mtt_tui.engines.local_nlu.model_file import load_model
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import ScoredRun

NEWER = 999


@pytest.fixture(autouse=True)
def copy(isolated):
    shutil.copytree(Path(__file__).with_name("format-1"), ".", dirs_exist_ok=True)


def raise_format(name):
    text = Path(name).read_text()
    Path(name).write_text(text.replace('"format":1', f'"format":{NEWER}'))


def assert_refused(outcome):
    assert outcome.status == 2 and "Upgrade mtt" in outcome.err


@pytest.mark.parametrize(
    ("run", "count", "passed", "accuracy", "f1", "wer"),
    [
        ("speech-run", 8, 2, 6 / 8, 9 / 11, 2 / 29),
        ("story-run", 14, 10, 30 / 31, 20 / 21, None),
        ("cross-validation", 144, 82, 92 / 144, 28 / 37, None),
    ],
)
def test_a_read_only_run_has_the_same_figures(mtt, run, count, passed, accuracy, f1, wer):
    stored = {path: path.is_file() and path.read_bytes() for path in Path(run).rglob("*")}
    for path in (Path(run), *stored):
        path.chmod(0o555)
    summary = mtt("report", run, "--json", "--out", "reports").json
    assert (summary["transactions"]["count"], summary["transactions"]["passed"]) == (count, passed)
    figures = summary["intent"]["accuracy"], summary["entities"]["f1"], summary["word_error_rate"]
    assert figures == pytest.approx((accuracy, f1, wer))
    # Permissions do not bind root.
    assert stored == {path: path.is_file() and path.read_bytes() for path in Path(run).rglob("*")}


def test_marks_and_edits_are_in_force():
    run = ScoredRun.load(Path("speech-run"))
    assert RunWorkspace(run).edited == {6}
    assert run.cases[6].intent == "iCancelFlight"
    assert [run.mark(at).note for at in (3, 5)] == ["Lisbon is not in the list", "a question, not a request"]
    assert "colour" in run.rules.options.adjmap


@pytest.mark.parametrize(
    ("text", "intent", "confidence", "literals"),
    [
        ("could I hire a city bike for the weekend", "rent_bike", 1.0, ["city"]),
        ("my brakes squeak, please fix them", "book_repair", 1.0, ["brakes"]),
        ("when do you close on Sundays", "faq/hours", 1.0, []),
        ("I have a flat tyre", "goodbye", 0.889, []),
    ],
)
def test_the_nlu_model_gives_the_same_answers(text, intent, confidence, literals):
    answer = load_model(Path("nlu.mtt-model")).model.predict(text)
    assert (answer.intent, [entity.literal for entity in answer.entities]) == (intent, literals)
    assert answer.confidence == pytest.approx(confidence, abs=0.001)


def test_the_dialogue_model_gives_the_same_answers(mtt):
    summary = mtt("test", "core", "-s", "test_stories.yml", "-m", "bot.mtt-dialogue", "--json").json
    assert summary["actions"] == {"count": 78, "accuracy": pytest.approx(76 / 78)}


def test_recent_choices_are_read_and_a_newer_file_is_left_alone(monkeypatch):
    monkeypatch.setenv("MTT_STATE", str(Path.cwd()))
    options = RunOptions(truth=Path("/project/flights/truth.tsv"))
    assert with_remembered_choices(options).mode == "asr+nlu"
    newer = json.dumps({"format": NEWER})
    Path("recent.json").write_text(newer)
    remember(options)
    assert Path("recent.json").read_text() == newer


def test_a_newer_run_is_refused(mtt):
    with closing(sqlite3.connect("story-run/run.db")) as database:
        database.execute(f"PRAGMA user_version = {NEWER}")
    assert_refused(mtt("report", "story-run"))


def test_a_newer_experiment_is_refused(mtt):
    raise_format("cross-validation/experiment.json")
    assert_refused(mtt("report", "cross-validation"))


def test_newer_edits_are_refused():
    raise_format("speech-run/edits.jsonl")
    with pytest.raises(InputError, match="Upgrade mtt"):
        RunWorkspace(ScoredRun.load(Path("speech-run")))


def test_newer_models_are_refused(mtt):
    with zipfile.ZipFile("nlu.mtt-model", "w") as archive:
        archive.writestr("mtt-nlu-model.json", json.dumps({"format": NEWER}))
    assert_refused(mtt("run", "nlu.yml", "-m", "nlu.mtt-model"))
    bot = Path("bot.mtt-dialogue")
    document = json.loads(gzip.decompress(bot.read_bytes()))
    bot.write_bytes(gzip.compress(json.dumps(document | {"format": NEWER}).encode()))
    assert_refused(mtt("test", "core", "-s", "test_stories.yml", "-m", bot))
