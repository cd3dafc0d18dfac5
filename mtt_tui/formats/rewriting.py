"""Making changes in truth data of any format, and checking that it reads back as it should."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mtt_tui.formats.archives import ZIP_MARK, project_in, read_archive, with_project
from mtt_tui.formats.changes import Changes, evenly_spaced, on_words
from mtt_tui.formats.decoding import TextFile, decode
from mtt_tui.formats.files import read_bytes
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.table.annotation import format_annotation
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Entry
from mtt_tui.model.errors import InputError
from mtt_tui.text.language import language_code


class NewContent(NamedTuple):
    path: Path
    old: bytes
    new: bytes
    interim: bytes | None = None
    """`old` with the examples that come from other files. Written first, none is ever in no file."""


def as_held(case: Case, dataset: Dataset) -> tuple[Case, list[str]]:
    """The case as the data's format can hold it, and each thing that it cannot."""
    own, is_new = format_of(dataset), case.line == 0
    if (markup := own.markup) is None:
        # A table of intents alone says nothing of entities.
        unstated = case.entities == () and is_new and all(each.entities is None for each in dataset.cases)
        return replace(case, entities=None) if unstated else case, []
    if is_new and case.entities is None and not dataset.mentions:
        case = replace(case, entities=())
    held, lost = on_words(case, language_code(dataset.language), values=markup == "words and values")
    held = evenly_spaced(held, own.clinging) if is_new else held
    if case.also_right:
        return held.accepting(()), [*lost, f"a second right intent, {' or '.join(case.also_right)}"]
    return held, lost


class Revision(NamedTuple):
    contents: list[NewContent]
    """Of the files that change."""
    lost: list[str]
    """What a workbook loses."""
    dataset: Dataset
    """As it will be read."""


def rewritten(
    dataset: Dataset, changes: Changes, added: Sequence[Case] = (), entries: Sequence[Entry] = ()
) -> Revision:
    """Raises `InputError` if the files cannot take the changes. Each new case is `as_held`."""
    path, own, lost = dataset.path, format_of(dataset), list[str]()
    rewrite, append = own.rewrite, own.append
    if rewrite is None or (added and append is None):
        raise InputError("mtt cannot write this format.", path)

    def revised(file: TextFile) -> TextFile:
        file = replace(file, raw=rewrite(file, changes)) if changes else file
        file = replace(file, raw=append(file, added)) if added and append else file
        return (
            replace(file, raw=own.append_entries(file, entries)) if entries and own.append_entries else file
        )

    if path.is_dir():
        from mtt_tui.formats.rasa.load import nlu_files, read_rasa_files
        from mtt_tui.formats.rasa.rewrite import append_to_files, rewrite_files

        files = nlu_files(path)
        edited = _with_raw(files, rewrite_files(files, changes))
        edited = _with_raw(edited, append_to_files(edited, added)) if added else edited
        contents = [
            NewContent(a.path, a.encode(a.raw), a.encode(b.raw), None if grown == a.raw else a.encode(grown))
            for a, b, grown in zip(
                files, edited, rewrite_files(files, changes, arrivals_only=True), strict=True
            )
        ]
        read = read_rasa_files(edited, path)
    elif not (data := read_bytes(path)).startswith(ZIP_MARK):
        file = revised(old := decode(data, path))
        contents, read = [NewContent(path, data, old.encode(file.raw))], own.read(file)
    else:
        if project := project_in(data, path):
            file = revised(old := decode(project, path))
            new = with_project(data, path, old.encode(file.raw))
        elif added:
            raise InputError("mtt adds no rows to a workbook.", path)
        else:
            from mtt_tui.formats.table.xlsx_rewrite import rewrite_workbook

            new, lost = rewrite_workbook(data, path, changes)
        contents, read = [NewContent(path, data, new)], read_archive(new, path)
    _check_reads_back(read, dataset, changes, added)
    changed = [content for content in contents if content.new != content.old]
    lexicon = read.lexicon if entries else dataset.lexicon
    return Revision(
        changed, lost, replace(dataset, cases=read.cases, originals=read.originals, lexicon=lexicon)
    )


def _with_raw(files: Sequence[TextFile], texts: Sequence[str]) -> list[TextFile]:
    return [replace(file, raw=raw) for file, raw in zip(files, texts, strict=True)]


def _check_reads_back(read: Dataset, dataset: Dataset, changes: Changes, added: Sequence[Case]) -> None:
    """Quotes, brackets or line breaks in an edit could make the reader see other rows than were meant."""
    wanted = [changes[index][1] if index in changes else case for index, case in enumerate(dataset.cases)]
    wanted = [case for case in (*wanted, *added) if not case.deleted]
    expected, found = _counted(wanted, dataset), _counted(read.cases, dataset)
    if expected != found or len(read.errors) > len(dataset.errors):
        edited = [*(new for _, new in changes.values()), *added]
        culprit = next((case for case in edited if _counted([case], dataset) - found), edited[0])
        raise InputError(
            "this row would not read back as it was edited. Shorten it, or take out tabs and line breaks.",
            culprit.source or dataset.path,
            culprit.line or None,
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
        case.expected_intents,
        case.entities is None,
        *sorted(entities, key=repr),
    )


def _without_echo(entity: Annotation) -> Annotation:
    """Rasa's JSON repeats the words as the value where there is none."""
    return replace(entity, canonical=None) if entity.canonical == entity.literal else entity
