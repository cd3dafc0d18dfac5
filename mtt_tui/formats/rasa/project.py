"""The layout of a Rasa project."""

import os
from pathlib import Path

from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.domain import load_domain
from mtt_tui.formats.rasa.load import holds_nlu
from mtt_tui.formats.stories.finding import is_test_file, story_files
from mtt_tui.formats.stories.load import Keep, load_stories
from mtt_tui.model.dataset import Bot
from mtt_tui.model.errors import InputError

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


def load_bot(domain: Path, data: Path, keep: Keep | None = None) -> Bot:
    """`data` is a file or a folder of stories and rules, with or without NLU data."""
    return Bot(
        load_domain(domain),
        load_stories(data, keep, training=True),
        load_dataset(data) if holds_nlu(data) else None,
    )


def find_test_stories(project: Path) -> Path:
    """The project's one file of test stories, or `tests/` if it has several."""
    folder = project / "tests"
    found = [file.path for file in story_files(folder) if is_test_file(file.path)]
    if not found:
        raise InputError(
            f"no test stories were found: mtt looked in {folder.absolute()} for conversation_tests.md, "
            "test_*.yml and test_*.md. Add one, or name your stories with --stories."
        )
    return found[0] if len(found) == 1 else folder
