"""Splitting NLU data into a training half and a test half."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.config.folders import state_folder
from mtt_tui.config.layers import as_a_run_reads
from mtt_tui.config.rasa_project import project_language
from mtt_tui.experiments.sampling import Positions, split
from mtt_tui.formats.files import as_bytes, write_atomically
from mtt_tui.formats.load import format_halves, load_dataset
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import counted
from mtt_tui.text.language import language_code
from mtt_tui.text.normalise import text_identity

_NAMES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class SplitResult:
    files: tuple[Path, ...]
    train: int
    test: int
    seed: int
    notes: tuple[str, ...]
    problems: tuple[Problem, ...] = ()
    """Each error is an example that is counted in neither half."""


def split_data(path: Path, training_fraction: float, seed: int | None, out: Path) -> SplitResult:
    """Draws a seed if none is given. It replaces only an earlier split of its own that nobody has changed."""
    if not path.exists():
        raise InputError("no such file or folder. Name the data with --nlu.", path)
    seed = int.from_bytes(os.urandom(3)) if seed is None else seed
    with as_a_run_reads(path):
        dataset = load_dataset(path)
        _require_cases(dataset)
        train, test = _split_included(dataset, training_fraction, seed)
        halves = format_halves(dataset, train, test)
    files = {out / name: as_bytes(content) for name, content in halves.files.items()}
    for target, content in files.items():
        _refuse_input(target, path)
        _refuse_foreign(target, content)
    for target, content in files.items():
        write_atomically(target, content)
        with suppress(InputError):
            write_atomically(_receipt(content), "")
    notes = (*_data_notes(dataset), *_coverage_notes(dataset.cases, train, test), *halves.notes)
    return SplitResult(tuple(files), len(train), len(test), seed, notes, dataset.problems)


def _require_cases(dataset: Dataset) -> None:
    if dataset.cases:
        return
    for error in dataset.errors:
        raise InputError(f"no example could be read: {error.message}", error.path, error.line, error.column)
    raise InputError("there is no example to split. Name other data with --nlu.", dataset.path)


def _split_included(dataset: Dataset, training_fraction: float, seed: int) -> tuple[Positions, Positions]:
    """What a project already keeps out of training stays out, and so do its copies."""
    language = language_code(dataset.language or project_language(dataset.path))
    texts = [text_identity(case.text, language) for case in dataset.cases]
    held_out = {text for text, case in zip(texts, dataset.cases, strict=True) if case.excluded}
    included = [position for position, text in enumerate(texts) if text not in held_out]
    if not included:
        raise InputError("every sample is held out of training already. Name other data.", dataset.path)
    chosen, _ = split([dataset.cases[position] for position in included], training_fraction, seed, language)
    train = tuple(included[index] for index in chosen)
    return train, tuple(sorted(set(range(len(dataset.cases))).difference(train)))


def _refuse_input(target: Path, source: Path) -> None:
    if not target.exists():
        return
    inputs = source.rglob("*") if source.is_dir() else [source]
    if any(path.exists() and path.samefile(target) for path in inputs):
        raise InputError("this file is part of the input, so it is not replaced. Name another --out.", target)


def _refuse_foreign(target: Path, content: bytes) -> None:
    if target.is_file() and (old := target.read_bytes()) != content and not _receipt(old).exists():
        cause = "this file was changed, or another program wrote it, so it is not replaced."
        raise InputError(f"{cause} Delete it, or split into another folder with --out.", target)


def _receipt(content: bytes) -> Path:
    """An empty file that says that a split once wrote these very bytes."""
    return state_folder() / "splits" / hashlib.sha256(content).hexdigest()


def _data_notes(dataset: Dataset) -> Iterator[str]:
    if dataset.duplicates_dropped:
        yield f"Dropped {counted(dataset.duplicates_dropped, 'exact duplicate')}, as Rasa does."
    if excluded := sum(case.excluded for case in dataset.cases):
        yield (
            f"The test half includes {counted(excluded, 'sample')} excluded before, and any with the same "
            "words. The fraction applies to the rest."
        )


def _coverage_notes(cases: Sequence[Case], train: Positions, test: Positions) -> Iterator[str]:
    trained, tested = ({cases[at].intent or "" for at in half} - {""} for half in (train, test))
    if len(trained | tested) == 1:
        yield "The data has only one intent, so a test of it can say nothing about intents."
    for alone, half in ((tested - trained, "test"), (trained - tested, "training")):
        if alone:
            names = ", ".join(sorted(alone)[:_NAMES_SHOWN]) + (", ..." if len(alone) > _NAMES_SHOWN else "")
            yield f"Only the {half} half has {counted(len(alone), 'intent')}: {names}."
