"""Changing the examples of Rasa NLU data where they stand, in one file or among several."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.changes import Changes
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.rasa.json_rewrite import append_json, rewrite_json
from mtt_tui.formats.rasa.line_editing import Document, Example, MarkdownDocument, YamlDocument
from mtt_tui.formats.rasa.yaml_writer import marked_up
from mtt_tui.formats.registry import recognise_format
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Original
from mtt_tui.model.errors import InputError

_DOCUMENTS = {"rasa-yaml": YamlDocument, "rasa-markdown": MarkdownDocument}


def rewrite_file(file: TextFile, changes: Changes) -> str:
    return rewrite_files([file], changes)[0]


def rewrite_files(files: Sequence[TextFile], changes: Changes) -> list[str]:
    """Each file's raw text. Examples are found by what they say, so their exact repeats change too."""
    wanted = {(old.text, old.intent, repr(old.entities)): new for old, new in changes.values()}
    documents = _documents(files)
    for document in documents.values():
        for example in document.examples:
            if (new := wanted.get((example.text, example.intent, repr(example.entities)))) is None:
                continue
            if new.deleted:
                document.remove(example)
                continue
            written = _written(new, document.file.path, example)
            assert new.intent
            if new.intent == example.intent:
                document.reword(example, written)
            else:
                homes = (each for each in (document, *documents.values()) if each.takes(new.intent, example))
                document.remove(example)
                next(homes, document).add(replace(example, intent=new.intent, written=written))
    return [
        documents[index].raw() if index in documents else rewrite_json(file, wanted)
        for index, file in enumerate(files)
    ]


def append_to_file(file: TextFile, cases: Sequence[Case]) -> str:
    return append_to_files([file], cases)[0]


def append_to_files(files: Sequence[TextFile], cases: Sequence[Case]) -> list[str]:
    """Each file's raw text. An example goes to the end of its intent's block, wherever that is."""
    documents = {index: each for index, each in _documents(files).items() if each.examples}
    if not documents:
        return [append_json(files[0], cases), *(file.raw for file in files[1:])]
    for case in cases:
        example = Example(
            case.intent or "", _written(case, files[0].path), case.text, case.entities or (), 0, 0
        )
        homes = (each for each in documents.values() if each.takes(example.intent, example))
        next(homes, next(iter(documents.values()))).add(example)
    return [documents[index].raw() if index in documents else file.raw for index, file in enumerate(files)]


def _documents(files: Sequence[TextFile]) -> dict[int, Document]:
    kinds = (recognise_format(file).name for file in files)
    return {index: _DOCUMENTS[kind](files[index]) for index, kind in enumerate(kinds) if kind in _DOCUMENTS}


def _written(case: Case, path: Path, old: Example | None = None) -> str:
    written = marked_up(case, Original(old.written if old else None))
    if not (written and case.intent):
        cause = "words that look like markup" if case.intent else "an example with no intent"
        raise InputError(f"Rasa data cannot hold {cause}.", path, old.first + 1 if old else None)
    return written
