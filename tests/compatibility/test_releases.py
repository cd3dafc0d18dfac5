"""What a release's manual shows goes on working: flags, settings, Python names and JSON keys."""

import json
import re
from pathlib import Path

import pytest

from tests.compatibility import surface
from tests.paths import REPO

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text())


def test_every_flag_takes_what_it_took(released):
    now = surface.flags()
    assert released["flags"].keys() - now.keys() == set()
    for flag, old in released["flags"].items():
        assert now[flag]["takes"] == old["takes"], flag
        assert not now[flag]["choices"] or set(now[flag]["choices"]) >= set(old["choices"] or [None]), flag


def test_every_json_key_is_still_written(released):
    now = surface.json_keys()
    lost = {name: set(keys) - set(now[name]) for name, keys in released["json"].items()}
    assert {name: keys for name, keys in lost.items() if keys} == {}


@pytest.mark.parametrize(("part", "find"), [("settings", surface.settings), ("python", surface.python_names)])
def test_every_setting_and_documented_name_is_still_there(released, part, find):
    now = find()
    lost = {place: set(names) - set(now.get(place, ())) for place, names in released[part].items()}
    assert {place: names for place, names in lost.items() if names} == {}


def test_the_manuals_engine_runs(mtt, bench, monkeypatch):
    section = (REPO / "docs/engines.md").read_text().partition("## Writing an engine")[2]
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], names := {})
    monkeypatch.setattr("tests.stand_ins.scripted.ScriptedNlu", names["Keywords"])
    truth = bench.truth(("yes please", "yes"), ("never", "no"))
    assert mtt("run", truth, "--nlu-engine", "scripted=please", "--json").json["pass_rate"] == 1
