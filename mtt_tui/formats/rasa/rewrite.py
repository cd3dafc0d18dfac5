"""Changing the examples of Rasa NLU data where they stand, in one file or among several."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mtt_tui.formats.changes import Changes
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.rasa.json_rewrite import append_json, rewrite_json
from mtt_tui.formats.rasa.line_editing import (
    Document,
    ExampleLines,
    IntentBlock,
    MarkdownDocument,
    YamlDocument,
)
from mtt_tui.formats.rasa.yaml_writer import marked_up
from mtt_tui.formats.registry import recognise_format
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Original
from mtt_tui.model.errors import InputError

_DOCUMENTS = {"rasa-yaml": YamlDocument, "rasa-markdown": MarkdownDocument}
_Identity = tuple[str, str | None, str]


def rewrite_file(file: TextFile, changes: Changes) -> str:
    return rewrite_files([file], changes)[0]


def rewrite_files(files: Sequence[TextFile], changes: Changes, *, arrivals_only: bool = False) -> list[str]:
    """Each file's raw text. Examples are found by what they say, so their exact repeats change too.

    With `arrivals_only`, a file gains the examples that come to it from others, and nothing else changes.
    """
    wanted = {_identity(old): new for old, new in changes.values()}
    documents = _documents(files)
    found = [(document, block) for document in documents.values() for block in document.blocks]
    unchanged = {_form(e) for _, block in found for e in block.examples if _identity(e) not in wanted}
    _hand_over_blocks(found, wanted)
    receivers = _documents(files) if arrivals_only else documents
    for document, block in found:
        for example in block.examples:
            if (new := wanted.get(_identity(example))) is None:
                continue
            if new.deleted:
                document.remove(example, block)
                continue
            written = _written(new, document.file.path, example)
            moved = document.relabelled(example, new.intent or "", written)
            # A save that was cut short may have put it in its new place already.
            if new.intent != example.intent and _form(moved) in unchanged:
                document.remove(example, block)
            elif new.intent == block.intent:
                document.reword(example, written)
            else:
                document.remove(example, block)
                homes = (receivers[at] for at, each in documents.items() if each.takes(moved, document))
                (document if document.takes(moved) else next(homes, document)).add(moved)
    return [
        receivers[at].raw() if at in receivers else file.raw if arrivals_only else rewrite_json(file, wanted)
        for at, file in enumerate(files)
    ]


def _hand_over_blocks(
    blocks: Sequence[tuple[Document, IntentBlock]], wanted: Mapping[_Identity, Case]
) -> None:
    """A block that would be left empty goes with its examples instead, so that they keep its metadata."""
    gaining = {new.intent for (_, old, _), new in wanted.items() if new.intent != old and not new.deleted}
    for document, block in blocks:
        edited = [wanted.get(_identity(example)) for example in block.examples]
        heirs = [new.intent for new in edited if new and new.intent and not new.deleted]
        if heirs and all(edited) and block.intent not in (*heirs, *gaining):
            document.hand_over(block, heirs[0])


def _identity(case: Case | ExampleLines) -> _Identity:
    return case.text, case.intent, repr(case.entities)


def _form(example: ExampleLines) -> tuple[str, str, str]:
    return example.intent, example.written, example.extras


def append_to_file(file: TextFile, cases: Sequence[Case]) -> str:
    return append_to_files([file], cases)[0]


def append_to_files(files: Sequence[TextFile], cases: Sequence[Case]) -> list[str]:
    """Each file's raw text. An example goes to the end of its intent's block, wherever that is."""
    documents = {index: each for index, each in _documents(files).items() if each.blocks}
    if not documents:
        return [append_json(files[0], cases), *(file.raw for file in files[1:])]
    for case in cases:
        example = ExampleLines(
            case.intent or "", _written(case, files[0].path), case.text, case.entities or ()
        )
        homes = (each for each in documents.values() if each.takes(example))
        next(homes, next(iter(documents.values()))).add(example)
    return [documents[index].raw() if index in documents else file.raw for index, file in enumerate(files)]


def _documents(files: Sequence[TextFile]) -> dict[int, Document]:
    kinds = (recognise_format(file).name for file in files)
    return {index: _DOCUMENTS[kind](files[index]) for index, kind in enumerate(kinds) if kind in _DOCUMENTS}


def _written(case: Case, path: Path, old: ExampleLines | None = None) -> str:
    written = marked_up(case, Original(old.written if old else None))
    if not (written and case.intent):
        cause = "words that look like markup" if case.intent else "an example with no intent"
        raise InputError(f"Rasa data cannot hold {cause}.", path, old.first + 1 if old else None)
    return written
