"""Changing the examples of Rasa NLU data where they stand, in one file or among several."""

from collections.abc import Sequence
from dataclasses import replace

from mtt_tui.formats.changes import Changes
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.rasa.json_rewrite import rewrite_json
from mtt_tui.formats.rasa.line_editing import Document, MarkdownDocument, YamlDocument
from mtt_tui.formats.rasa.yaml_writer import marked_up
from mtt_tui.formats.registry import recognise_format
from mtt_tui.model.dataset import Original
from mtt_tui.model.errors import InputError

_DOCUMENTS = {"rasa-yaml": YamlDocument, "rasa-markdown": MarkdownDocument}


def rewrite_file(file: TextFile, changes: Changes) -> str:
    return rewrite_files([file], changes)[0]


def rewrite_files(files: Sequence[TextFile], changes: Changes) -> list[str]:
    """Each file's raw text. Examples are found by what they say, so their exact repeats change too."""
    wanted = {(old.text, old.intent, repr(old.entities)): new for old, new in changes.values()}
    kinds = [recognise_format(file).name for file in files]
    documents: dict[int, Document] = {
        index: _DOCUMENTS[kind](files[index]) for index, kind in enumerate(kinds) if kind in _DOCUMENTS
    }
    for document in documents.values():
        for example in document.examples:
            if (new := wanted.get((example.text, example.intent, repr(example.entities)))) is None:
                continue
            if new.deleted:
                document.remove(example)
                continue
            written = marked_up(new, Original(example.written))
            if not (written and new.intent):
                cause = "words that look like markup" if new.intent else "an example with no intent"
                raise InputError(f"Rasa data cannot hold {cause}.", document.file.path, example.first + 1)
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
