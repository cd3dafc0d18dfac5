"""The flags and JSON keys of the release go on working."""

import json
from pathlib import Path

import pytest

from tests.compatibility import surface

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
