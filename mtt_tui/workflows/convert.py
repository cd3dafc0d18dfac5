"""Turning any supported file into a truth TSV."""

from dataclasses import dataclass
from pathlib import Path

from mtt_tui.formats.canonical import with_canonical_values
from mtt_tui.formats.files import write_atomically
from mtt_tui.formats.load import load_dataset, only_excluded
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.model.errors import InputError, Problem


@dataclass(frozen=True, slots=True)
class Conversion:
    path: Path
    problems: tuple[Problem, ...]
    """Each error is a row that was left out."""


def convert(
    source: Path,
    target: Path | None = None,
    *,
    excluded_only: bool = False,
    canonical: bool = False,
    overwrite: bool = False,
) -> Conversion:
    dataset = load_dataset(source)
    if not dataset.rows:
        raise InputError("no case could be read, so nothing was written. `mtt check` shows why.", source)
    if excluded_only:
        dataset = only_excluded(dataset)
    if canonical:
        dataset = with_canonical_values(dataset)
    target = _target(source, target)
    refuse_replacing(source, target, overwrite=overwrite)
    write_atomically(target, format_truth(dataset.rows))
    return Conversion(target, dataset.problems)


def refuse_replacing(source: Path, target: Path, *, overwrite: bool) -> None:
    if target.exists() and source.exists() and target.samefile(source):
        raise InputError("the output would replace the input. Name another file with -o.", target)
    if target.is_file() and not overwrite:
        raise InputError("this file exists. Name another with -o, or replace it with --force.", target)


def _target(source: Path, asked: Path | None) -> Path:
    if source.is_dir():
        source = source.resolve()
    name = f"{source.name if source.is_dir() else source.stem.removesuffix('.trsx')}.tsv"
    if asked is None:
        return source.parent / name
    return asked / name if asked.is_dir() else asked
