"""Reading and splitting a truth or training file, whatever its format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.archives import ZIP_MARK, read_archive
from mtt_tui.formats.decoding import decode
from mtt_tui.formats.files import read_bytes
from mtt_tui.formats.packages import Folder
from mtt_tui.formats.rasa.load import read_rasa_folder
from mtt_tui.formats.registry import (
    LAYOUTS,
    RECORDS,
    Layout,
    folder_layout,
    format_of,
    formats_that_exclude,
    recognise_format,
)
from mtt_tui.formats.syntax.faults import refuse_merge_conflict
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.formats.vendors.unread import refuse_unread_bytes, refuse_unread_text
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Halves
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted
from mtt_tui.text.language import language_code


def load_dataset(path: Path) -> Dataset:
    """A broken row is skipped, as an error in `problems`; any wider fault raises `InputError`."""
    try:
        return _read_folder(path) if path.is_dir() else _read_file(path)
    except InputError as error:
        fault = error.problem
        raise InputError(fault.message, fault.path or path, fault.line, fault.column) from None
    except MemoryError:
        raise InputError("there is not enough memory to read this. Split it.", path) from None


def _read_folder(path: Path) -> Dataset:
    folder = Folder(path, path)
    if layout := folder_layout(folder):
        return _read_layout(layout, folder)
    return read_rasa_folder(path)


def _read_layout(layout: Layout, folder: Folder) -> Dataset:
    dataset = layout.read(folder)
    return replace(dataset, problems=(*folder.warnings, *dataset.problems))


def _read_file(path: Path) -> Dataset:
    if any(path.name in each.named_by for each in LAYOUTS) and path.is_file():
        layout = folder_layout(folder := Folder(path, path.parent))
        if layout and path.name in layout.named_by:
            return _read_layout(layout, folder)
    data = read_bytes(path)
    if data.startswith(ZIP_MARK):
        return read_archive(data, path)
    refuse_unread_bytes(data, path)
    file = decode(data, path)
    if not file.raw.strip():
        raise InputError("the file is empty. Add test cases, or name another file.", path)
    refuse_merge_conflict(file)
    own = recognise_format(file)
    if own is RECORDS or not own.shows_in(file.text):
        refuse_unread_text(file)
    dataset = own.read(file)
    return replace(dataset, problems=file.warnings + dataset.problems)


def only_excluded(dataset: Dataset) -> Dataset:
    """The samples that a project holds out of training."""
    if not (own := format_of(dataset)).has_excluded:
        raise nothing_excluded(dataset.path)
    cases = tuple(case for case in dataset.cases if case.excluded)
    if not cases:
        mark, _, remedy = own.how_to_exclude.partition(". ")
        raise InputError(
            f"nothing to test: no sample has {mark}, so excluded-only filtered out all "
            f"{counted(len(dataset.cases), 'sample')}. {remedy}, or leave out -eo.",
            dataset.path,
        )
    return replace(dataset, cases=cases, mentions=sum(map(_outermost_mentions, cases)))


def nothing_excluded(path: Path) -> InputError:
    return InputError(f"only {formats_that_exclude()} marks samples as excluded. Leave out -eo.", path)


def _outermost_mentions(case: Case) -> int:
    """Neighbouring leaves under one parent name (`pizza:size`, `pizza:topping`) count as one mention."""
    paths = [entity.name.partition(":") for entity in case.entities or ()]
    return sum(
        not colon or index == 0 or paths[index - 1][:2] != (top, colon)
        for index, (top, colon, _) in enumerate(paths)
    )


def format_halves(dataset: Dataset, train: Sequence[int], test: Sequence[int]) -> Halves:
    """The files of a split, in the data's own format if that can be written. Positions are into the cases."""
    own = format_of(dataset)
    if own.split:
        return own.split(dataset, train, test)
    write, suffix = (own.write, own.suffixes[0]) if own.write else (format_truth, ".tsv")
    halves = Halves({name + suffix: write(half.cases) for name, half in dataset.halves(train, test).items()})
    if not own.write:
        halves.notes.append(f"{own.title} is split into TSV files, which hold only its truth columns.")
        halves.notes.extend(language_notes(dataset))
        if any(case.audio for case in dataset.cases):
            halves.notes.append("To run a half from audio, name the clips' folder with --audio.")
    return halves


def language_notes(dataset: Dataset) -> list[str]:
    """For a TSV made of it, which would be compared by the rules of English."""
    if language_code(dataset.language) == "en":
        return []
    return [f"A TSV does not state its language: run it with --language {dataset.language}."]
