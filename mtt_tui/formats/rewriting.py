"""Making changes in truth data of any format, and checking that it reads back as it should."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mtt_tui.formats.archives import ZIP_MARK, project_in, read_archive, with_project
from mtt_tui.formats.changes import Changes, on_words
from mtt_tui.formats.decoding import decode
from mtt_tui.formats.files import read_bytes
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.table.annotation import format_annotation
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.language import language_code


class NewContent(NamedTuple):
    path: Path
    old: bytes
    new: bytes


def as_held(case: Case, dataset: Dataset) -> tuple[Case, list[str]]:
    """The case as the data's format can hold it, and each thing that it cannot."""
    if (markup := format_of(dataset).markup) is None:
        return case, []
    return on_words(case, language_code(dataset.language), values=markup == "words and values")


def rewritten(dataset: Dataset, changes: Changes) -> tuple[list[NewContent], list[str]]:
    """The files that change, and what a workbook loses. Raises `InputError` if they cannot take the changes.

    Each new case is `as_held`.
    """
    path, own, lost = dataset.path, format_of(dataset), list[str]()
    if own.rewrite is None:
        raise InputError("mtt cannot write this format.", path)
    if path.is_dir():
        from mtt_tui.formats.rasa.load import nlu_files, read_rasa_files
        from mtt_tui.formats.rasa.rewrite import rewrite_files

        files = nlu_files(path)
        edited = [
            replace(file, raw=raw) for file, raw in zip(files, rewrite_files(files, changes), strict=True)
        ]
        contents = [
            NewContent(a.path, a.encode(a.raw), b.encode(b.raw)) for a, b in zip(files, edited, strict=True)
        ]
        read = read_rasa_files(edited, path)
    elif not (data := read_bytes(path)).startswith(ZIP_MARK):
        file = decode(data, path)
        raw = own.rewrite(file, changes)
        contents, read = [NewContent(path, data, file.encode(raw))], own.read(replace(file, raw=raw))
    else:
        if project := project_in(data, path):
            file = decode(project, path)
            new = with_project(data, path, file.encode(own.rewrite(file, changes)))
        else:
            from mtt_tui.formats.table.xlsx_rewrite import rewrite_workbook

            new, lost = rewrite_workbook(data, path, changes)
        contents, read = [NewContent(path, data, new)], read_archive(new, path)
    _check_reads_back(read, dataset, changes)
    return [content for content in contents if content.new != content.old], lost


def _check_reads_back(read: Dataset, dataset: Dataset, changes: Changes) -> None:
    """Quotes, brackets or line breaks in an edit could make the reader see other rows than were meant."""
    wanted = [changes[index][1] if index in changes else case for index, case in enumerate(dataset.cases)]
    wanted = [case for case in wanted if not case.deleted]
    expected, found = _counted(wanted, dataset), _counted(read.cases, dataset)
    if expected != found or len(read.errors) > len(dataset.errors):
        edited = [new for _, new in changes.values()]
        culprit = next((case for case in edited if _counted([case], dataset) - found), edited[0])
        raise InputError(
            "this row would not read back as it was edited. Shorten it, or take out tabs and line breaks.",
            culprit.source or dataset.path,
            culprit.line,
        )


def _counted(cases: Iterable[Case], dataset: Dataset) -> Counter[Hashable]:
    meanings = [meaning_in(case, dataset) for case in cases]
    # Rasa data is read without its repeats.
    return Counter(set(meanings) if dataset.originals else meanings)


def meaning_in(case: Case, dataset: Dataset) -> Hashable:
    """Two cases that agree in this are the same to that data. A table holds no places."""
    placed = format_of(dataset).markup
    entities = (
        (placed and (e.start, e.end), format_annotation([_without_echo(e) if placed else e]))
        for e in case.entities or ()
    )
    return (
        case.text,
        case.audio,
        case.speaker,
        case.intent,
        case.entities is None,
        *sorted(entities, key=repr),
    )


def _without_echo(entity: Annotation) -> Annotation:
    """Rasa's JSON repeats the words as the value where there is none."""
    return replace(entity, canonical=None) if entity.canonical == entity.literal else entity
