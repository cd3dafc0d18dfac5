"""The tests that lie where a run looked, and that it does not run."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from mtt_tui.config.rasa_project import DATA
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.files import files_below
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.load import holds_nlu
from mtt_tui.formats.stories.finding import holds_stories, is_test_file
from mtt_tui.formats.stories.load import load_stories
from mtt_tui.formats.vendors.unread import holds_test_cases
from mtt_tui.model.errors import InputError
from mtt_tui.reports.rasa.folder import LIST_NAME
from mtt_tui.runs.database import FILE_NAME as RUN_FILE
from mtt_tui.text.display import shown_path

TESTS = Path("tests")
Kind = Literal["stories", "NLU data", "test_cases", "cases"]
_RASA_SUFFIXES = (".yml", ".yaml", ".md", ".json")
_OTHER_SUFFIXES = (".tsv", ".csv", ".xlsx", ".jsonl", ".trsx")
_COMMANDS: dict[Kind, str] = {
    "stories": "mtt test core --e2e --stories",
    "NLU data": "mtt run",
    "test_cases": "mtt test e2e",
    "cases": "mtt run",
}


class TestFile(NamedTuple):
    path: Path
    kind: Kind

    def as_json(self) -> dict[str, str]:
        name = shown_path(self.path)
        return {"file": name, "holds": self.kind, "command": f"{_COMMANDS[self.kind]} {shlex.quote(name)}"}

    def is_within(self, place: Path) -> bool:
        return self.path.resolve().is_relative_to(place.resolve())


def tests_in(place: Path) -> Iterator[TestFile]:
    """Of a folder or a Rasa file. What lies in `data/` is for training, unless its name says otherwise."""
    if not place.is_dir():
        paths = [place] if place.is_file() and place.suffix.lower() in _RASA_SUFFIXES else []
    else:
        paths = [
            path
            for path in files_below(place, (*_RASA_SUFFIXES, *_OTHER_SUFFIXES))
            if is_test_file(path) or DATA.name not in (place.resolve().name, *path.relative_to(place).parts)
        ]
    # Results are no tests, and another vendor's export can hold credentials.
    marks = (RUN_FILE, LIST_NAME, "agent.json")
    apart = {folder for path in paths for folder in path.parents if folder.is_relative_to(place)}
    apart = {folder for folder in apart if any((folder / mark).exists() for mark in marks)}
    for path in paths:
        if apart.isdisjoint(path.parents):
            yield from (TestFile(path, kind) for kind in _kinds_in(path))


def _kinds_in(path: Path) -> Iterator[Kind]:
    try:
        if path.suffix.lower() in _OTHER_SUFFIXES:
            if load_dataset(path).cases:
                yield "cases"
            return
        if holds_test_cases(read_text(path)):
            yield "test_cases"
        if holds_nlu(path):
            yield "NLU data"
    except InputError:
        return
    if path.stem.lower() != "readme" and holds_stories(path) and not _has_only_rules(path):
        yield "stories"


def _has_only_rules(path: Path) -> bool:
    """Rules are never tested."""
    try:
        found = load_stories(path)
    except InputError:
        return False
    return not (found.stories or found.problems)
