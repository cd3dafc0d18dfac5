"""Turning any supported file into a truth TSV, Rasa YAML or TRSX, and a vocabulary into a wordset."""

import json
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.config.layers import as_a_run_reads
from mtt_tui.formats.canonical import with_canonical_values
from mtt_tui.formats.conversion.verified import TARGETS, converted
from mtt_tui.formats.files import require_writable, write_atomically
from mtt_tui.formats.load import load_dataset, only_excluded
from mtt_tui.formats.registry import DATA_SUFFIXES
from mtt_tui.formats.vocabulary import as_wordset, read_vocabulary
from mtt_tui.model.errors import InputError, Problem

WORDSET = "wordset"


@dataclass(frozen=True, slots=True)
class Conversion:
    path: Path
    problems: tuple[Problem, ...]
    """Each error is a row that was left out."""
    losses: tuple[str, ...] = ()
    """Each kind of thing that the new file lacks or changes, with its count and first places."""


def convert(
    source: Path,
    target: Path | None = None,
    *,
    excluded_only: bool = False,
    canonical: bool = False,
    overwrite: bool = False,
    to: str | None = None,
) -> Conversion:
    """`to` is `WORDSET` or a key of `TARGETS`. Without it the target's suffix decides, else it is a TSV."""
    if to == WORDSET:
        wordset, target = as_wordset(read_vocabulary(source)), _target(source, target, ".wordset.json")
        refuse_replacing(source, target, overwrite=overwrite)
        write_atomically(target, json.dumps(wordset, indent=2, ensure_ascii=False) + "\n")
        return Conversion(target, ())
    kind = TARGETS[_kind(target, to)]
    with as_a_run_reads(source):
        dataset = load_dataset(source)
    if not dataset.rows:
        raise InputError("no case could be read, so nothing was written. `mtt check` shows why.", source)
    if excluded_only:
        dataset = only_excluded(dataset)
    if canonical:
        dataset = with_canonical_values(dataset)
    target = _target(source, target, kind.format.suffixes[0])
    refuse_replacing(source, target, overwrite=overwrite)
    text, losses = converted(dataset, kind, target)
    write_atomically(target, text)
    problems = dataset.problems
    if target.suffix.lower() in DATA_SUFFIXES - {*kind.format.suffixes, ".txt"}:
        message = f"this holds {kind.title}, whatever its name says. Rename it to {kind.format.suffixes[0]}."
        problems += (Problem("warning", message, str(target)),)
    return Conversion(target, problems, tuple(losses))


def _kind(target: Path | None, asked: str | None) -> str:
    suffix = target.suffix.lower() if target and not target.is_dir() else ""
    named = next((name for name, each in TARGETS.items() if suffix in each.format.suffixes), None)
    if asked and asked not in TARGETS:
        raise InputError(f"mtt cannot write {asked!r}. Choose one of {', '.join(TARGETS)}.")
    if asked and named and asked != named:
        raise InputError(f"{suffix} is {TARGETS[named].title}, but --to says {asked}. Change one.", target)
    return asked or named or "tsv"


def refuse_replacing(source: Path, target: Path, *, overwrite: bool) -> None:
    if target.exists() and source.exists() and target.samefile(source):
        raise InputError("the output would replace the input. Name another file with -o.", target)
    if target.is_file() and not overwrite:
        raise InputError("this file exists. Name another with -o, or replace it with --force.", target)
    if target.is_file():
        require_writable(target)


def _target(source: Path, asked: Path | None, suffix: str) -> Path:
    if source.is_dir():
        source = source.resolve()
    name = f"{source.name if source.is_dir() else source.stem.removesuffix('.trsx')}{suffix}"
    if asked is None:
        return source.parent / name
    return asked / name if asked.is_dir() else asked
