"""A program written against any release goes on working."""

import json
import pkgutil
from pathlib import Path

import pytest

from tests.compatibility import surface

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.json"))
# As in Rasa. Plain `mtt test` has no positional argument that the further values could swallow.
NOW_TAKE_SEVERAL = {"mtt test -c", "mtt test --config"}


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text())


def split(parameters):
    """Those that can be given by position, and the rest."""
    end = next((at for at, name in enumerate(parameters) if name.startswith("*")), len(parameters))
    return parameters[:end], [name for name in parameters[end:] if name != "*"]


def takes_every_call(old, new):
    def kept(before, now):
        return now == before or now.startswith(f"{before}=")

    (old_order, old_named), (new_order, _) = split(old), split(new)
    added = [now for now in new if not any(kept(before, now) for before in old)]
    return (
        len(old_order) <= len(new_order)
        and all(map(kept, old_order, new_order))
        and all(any(kept(before, now) for now in new) for before in old_named)
        and all("=" in now or now.startswith("*") for now in added)
    )


@pytest.mark.parametrize(
    ("new", "takes"),
    [
        ("a b=1 * c=2", True),
        ("a=0 b=1 d=4 * c=2 e=5", True),
        ("a b=1 c=2", True),
        ("b=1 a=0 * c=2", False),
        ("x b=1 * c=2", False),
        ("a b=2 * c=2", False),
        ("a * b=1 c=2", False),
        ("a b=1", False),
        ("a b=1 * c=2 d", False),
    ],
)
def test_the_comparison_of_signatures(new, takes):
    assert takes_every_call(["a", "b=1", "*", "c=2"], new.split()) is takes


def test_every_name_is_where_it_was_and_takes_the_same_arguments(released):
    broken = []
    for name, old in released["python"].items():
        try:
            new = surface.parameters(pkgutil.resolve_name(name))
        except (ImportError, AttributeError) as error:
            broken.append(f"{name}: {error}")
            continue
        if old is not None and (new is None or not takes_every_call(old, new)):
            broken.append(f"{name}: took {old}, takes {new}")
    assert not broken, "\n".join(broken)


def test_every_flag_takes_what_it_took(released):
    now = surface.flags()
    assert released["flags"].keys() - now.keys() == set()
    for flag, old in released["flags"].items():
        assert now[flag]["takes"] == ("+" if flag in NOW_TAKE_SEVERAL else old["takes"]), flag
        assert not now[flag]["choices"] or set(now[flag]["choices"]) >= set(old["choices"] or [None]), flag


def test_every_json_key_is_still_written(released):
    now = surface.json_keys()
    lost = {name: set(keys) - set(now[name]) for name, keys in released["json"].items()}
    assert {name: keys for name, keys in lost.items() if keys} == {}
