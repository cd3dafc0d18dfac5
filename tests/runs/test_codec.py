"""What a stored run means does not move with the code's defaults."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import MISSING, fields
from pathlib import Path

import pytest

from mtt_tui.config.options import ScoringOptions
from mtt_tui.config.spec import RunSpec
from mtt_tui.model.modes import Mode
from mtt_tui.runs import codec
from tests.compatibility.surface import FIXTURES


@pytest.fixture(autouse=True)
def stored(isolated):
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)


def change_defaults(monkeypatch, record, **changes):
    names = [each.name for each in fields(record)][-len(record.__init__.__defaults__) :]
    defaults = dict(zip(names, record.__init__.__defaults__, strict=True)) | changes
    monkeypatch.setattr(record.__init__, "__defaults__", tuple(defaults.values()))


@pytest.mark.parametrize("run", ["speech-run", "story-run", "cross-validation"])
def test_other_defaults_rescore_no_stored_run(mtt, monkeypatch, run):
    before = mtt("report", run, "--json").json
    change_defaults(monkeypatch, ScoringOptions, strict=True, cer=True, threshold=0.9, n_best=0)
    change_defaults(monkeypatch, RunSpec, mode=Mode.ASR, use_asr_results=False, blame=False, limit=1)
    assert ScoringOptions().strict
    assert mtt("report", run, "--json").json == before


@pytest.mark.parametrize("record", [RunSpec, ScoringOptions])
def test_every_default_of_the_spec_is_pinned(record):
    assert {each.name for each in fields(record) if each.default is not MISSING} == set(codec._ABSENT[record])


def test_the_spec_is_written_in_full():
    written = json.loads(codec.encode(RunSpec(Path("truth.tsv"))))
    assert list(written["scoring"]) == [each.name for each in fields(ScoringOptions)]
    assert written.keys() >= {"mode", "excluded_only", "channel", "limit", "blame", "use_asr_results", "e2e"}


@pytest.mark.parametrize(
    ("table", "place", "rows"),
    [
        ("meta", "$", "name = 'record'"),
        ("meta", "$.spec", "name = 'record'"),
        ("meta", "$.spec.scoring", "name = 'record'"),
        ("meta", "$.options", "name = 'record'"),
        ("cases", "$", "position = 0"),
        ("answers", "$", "stage = 'asr'"),
        ("answers", "$.entities[0]", "stage = 'nlu' AND instr(data, 'entities')"),
    ],
)
def test_a_field_from_a_later_version_asks_for_an_upgrade(mtt, table, place, rows):
    with closing(sqlite3.connect("speech-run/run.db")) as database, database:
        database.execute(f"UPDATE {table} SET data = json_set(data, '{place}.novelty', 1) WHERE {rows}")
    done = mtt("report", "speech-run")
    assert done.status == 2 and "`novelty`. Upgrade mtt" in done.err and "damaged" not in done.err


def test_so_does_one_in_an_experiment(mtt):
    manifest = Path("cross-validation/experiment.json")
    manifest.write_text(manifest.read_text().replace('"kind":', '"novelty":1,"kind":', 1))
    assert "`novelty`. Upgrade mtt" in mtt("report", "cross-validation").err
