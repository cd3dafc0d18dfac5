"""A folder of dialogue models to compare, laid out as `rasa train core` does it."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.engines.pipelines import DIALOGUE_SUFFIXES
from mtt_tui.experiments.manifest import read_document, write_document
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.errors import InputError
from mtt_tui.runs.codec import by_name, reader

SIZES_NAME = "num_stories.json"
_LEDGER_NAME = ".mtt-training.json"
_MODEL = re.compile(
    rf"run_([0-9]+)/(.+)__percentage__([0-9]+)(?:{'|'.join(map(re.escape, DIALOGUE_SUFFIXES.values()))})"
)


@dataclass(frozen=True, slots=True)
class Place:
    """Of a model in a comparison."""

    config: str
    run: int
    percentage: int

    def file(self, suffix: str) -> str:
        return f"run_{self.run}/{self.config}__percentage__{self.percentage}{suffix}"


@dataclass(frozen=True, slots=True)
class LedgerEntry:
    """What mtt set out to train as one file."""

    recipe: str
    """A digest of all that the model is made from."""
    failure: str = ""


def model_files(folder: Path) -> list[str]:
    """Relative to `folder`."""
    names = (path.relative_to(folder).as_posix() for path in folder.glob("run_*/*") if path.is_file())
    return sorted(filter(_MODEL.fullmatch, names))


def files_by_place(folder: Path) -> dict[Place, str]:
    """With those that mtt should have trained and has not, so that a failed config is not forgotten."""
    files: dict[Place, str] = {}
    for name in sorted({*model_files(folder), *read_ledger(folder)}):
        if found := _MODEL.fullmatch(name):
            first = files.setdefault(Place(found[2], int(found[1]), int(found[3])), name)
            if first != name:
                raise InputError(f"{first} and {name} stand for the same model. Remove one.", folder)
    return files


def read_ledger(folder: Path) -> dict[str, LedgerEntry]:
    """By file. Empty for a folder that Rasa made."""
    if not (path := folder / _LEDGER_NAME).exists():
        return {}
    return read_document(path, by_name(reader(LedgerEntry)))


def write_ledger(folder: Path, entries: Mapping[str, LedgerEntry]) -> None:
    write_document(folder / _LEDGER_NAME, entries)


def write_sizes(folder: Path, sizes: Sequence[int]) -> None:
    write_atomically(folder / SIZES_NAME, json.dumps(sizes, indent=2) + "\n")


def read_sizes(folder: Path, percentages: Sequence[int]) -> dict[int, int] | None:
    """Training stories by percentage. Rasa lists them as given, but more left out always means fewer."""
    with suppress(OSError, ValueError, TypeError):
        sizes = json.loads((folder / SIZES_NAME).read_bytes())
        if all(type(size) is int for size in sizes):
            return dict(zip(sorted(percentages), sorted(sizes, reverse=True), strict=True))
    return None
