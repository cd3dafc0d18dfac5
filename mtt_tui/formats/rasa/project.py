"""The layout of a Rasa project."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.files import files_below
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.domain import load_domain
from mtt_tui.formats.rasa.load import holds_nlu
from mtt_tui.formats.stories.finding import holds_stories, is_test_file, story_files
from mtt_tui.formats.stories.load import Keep, load_stories
from mtt_tui.formats.vendors.unread import holds_test_cases, refuse_unread_text
from mtt_tui.model.cases import base_intent
from mtt_tui.model.dataset import Bot, Dataset, combined
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import Domain

_DOMAIN_NAMES = ("domain.yml", "domain.yaml", "domain")


def find_domain(project: Path) -> Path | None:
    for name in _DOMAIN_NAMES:
        path = project / name
        # A folder of that name is common in other kinds of project.
        if path.is_file() if path.suffix else path.is_dir() and any(path.rglob("*.y*ml")):
            return path
    return None


def find_project(start: Path) -> Path | None:
    """The nearest folder with a domain at or above `start`; else the working directory, if that has one."""
    place = start.resolve()
    for folder in (place, *place.parents, Path.cwd()):
        if find_domain(folder):
            return folder if start.is_absolute() else Path(os.path.relpath(folder))
    return None


def load_bot(domain: Path, data: Path, keep: Keep | None = None, more: Sequence[Path] = ()) -> Bot:
    """`data`, like each of `more`, is a file or a folder of stories and rules, with or without NLU data."""
    paths = list(dict.fromkeys((data, *more)))
    told = [path for path in paths if holds_stories(path)] if more else []
    first, *others = sets = [load_stories(path, keep, training=True) for path in told or [data]]
    if others:
        parts = ("stories", "rules", "problems")
        whole: dict[str, Any] = {n: tuple(chain(*(getattr(each, n) for each in sets))) for n in parts}
        first = replace(first, **whole)
    datasets = [load_dataset(path) for path in paths if holds_nlu(path)]
    nlu = combined(datasets) if datasets else None
    return Bot(with_retrieval_actions(load_domain(domain), nlu), first, nlu)


def with_retrieval_actions(domain: Domain, nlu: Dataset | None) -> Domain:
    """Rasa adds `utter_faq` to the domain for an intent such as `faq/hours`."""
    intents = (case.intent for case in (nlu.cases if nlu else ()) if case.intent)
    added = (f"utter_{base_intent(intent)}" for intent in intents if "/" in intent)
    return replace(domain, actions=tuple(dict.fromkeys((*domain.actions, *added))))


def find_test_stories(project: Path) -> Path:
    """The project's one file of test stories, or `tests/` if it has several."""
    folder = project / "tests"
    found = [file.path for file in story_files(folder) if is_test_file(file.path)]
    if not found:
        for file in map(read_text, files_below(folder, (".yml", ".yaml"))):
            if holds_test_cases(file):
                refuse_unread_text(file)
        raise InputError(
            f"no test stories were found: mtt looked in {folder.absolute()} for conversation_tests.md, "
            "test_*.yml and test_*.md. Add one, or name your stories with --stories."
        )
    return found[0] if len(found) == 1 else folder
