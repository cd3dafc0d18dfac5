"""The bundled sample is what its README says it is."""

import json
from pathlib import Path

from mtt_tui.formats.audio.wav import levels, read_clip
from mtt_tui.formats.load import load_dataset
from tests.paths import SAMPLE


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


def test_no_row_is_a_sample_of_the_project():
    project, truth = load_dataset(SAMPLE / "project.trsx"), load_dataset(SAMPLE / "truth.tsv")
    assert project.problems == truth.problems == ()
    assert not {letters(row.text) for row in truth.cases} & {letters(row.text) for row in project.cases}


def test_each_row_has_a_clean_clip_and_the_package_stays_small():
    clips = sorted((SAMPLE / "audio").iterdir())
    assert [clip.name for clip in clips] == sorted(
        row.audio for row in load_dataset(SAMPLE / "truth.tsv").cases
    )
    assert sum(clip.stat().st_size for clip in clips) < 4_000_000
    measured = [levels(read_clip(clip)) for clip in clips]
    assert not any(level.peak < -50 or level.clipped for level in measured)


def test_the_demo_has_failures_of_many_kinds_to_look_at(mtt):
    outcome = mtt("run", SAMPLE / "truth.tsv", "--out", "run", "--json")
    assert outcome.status == 1
    assert 10 <= outcome.json["transactions"]["failed"] <= 14
    cases = json.loads(Path("run/out.json").read_text())["cases"]
    kinds = {entity["kind"] for case in cases for entity in case["entities"]}
    assert kinds == {"match", "wrong_entity", "wrong_span", "missing", "extra"}
    assert {15, 28} <= {case["line"] for case in cases if case["status"] == "failed"}
