"""Rasa's Markdown NLU data (1.x and 2.x)."""

import re
from collections.abc import Mapping

from mtt_tui.formats.rasa.data import SECTION_KINDS, RasaData
from mtt_tui.formats.rasa.yaml_writer import lexicon_sections
from mtt_tui.formats.stories.markdown_reader import story_lines
from mtt_tui.model.annotations import Json
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError

HEADER = re.compile(r"#{2,}+([^:]+):(.*)")


def read_markdown(text: str, data: RasaData) -> None:
    kind = name = ""
    headers = 0
    stories = story_lines(text) if "*" in text else set()
    for line, written in enumerate(without_comments(text).split("\n"), 1):
        entry = written.strip()
        if line in stories:
            kind = ""
        elif header := HEADER.match(entry):
            kind, name = header[1].strip().lower(), header[2].strip()
            if kind in SECTION_KINDS and name:
                headers += 1
            else:
                kind = ""
                message = "this heading names no intent, synonym, regex or lookup. Write '## intent:NAME'."
                data.report("error", message, line)
        elif kind and entry.startswith(("-", "*", "+")):
            data.add_item(kind, name, entry[1:].strip(), line)
        elif kind == "lookup" and entry and not entry.startswith("#"):
            data.add_lookup_file(name, entry, line)
        elif kind and entry:
            data.report("warning", "this line is skipped, as in Rasa. Start an example with '- '.", line)
    if not headers:
        raise InputError(
            "this Markdown has no '## intent:' heading. Name a file of Rasa NLU data.", data.file
        )


def read_markdown_responses(text: str, data: RasaData) -> None:
    """A `* faq/pets` line, then a `- answer` line for each variation."""
    name = ""
    for entry in map(str.strip, without_comments(text).split("\n")):
        if entry.startswith("*"):
            name = "utter_" + entry[1:].strip().removeprefix("utter_")
        elif name and entry.startswith("-"):
            data.responses.setdefault(name, []).append({"text": entry[1:].strip()})


def without_comments(text: str) -> str:
    """Keeps a comment's line breaks, so that line numbers stay right."""
    end = text.rfind("-->") + len("-->")
    closed = re.sub(r"<!--.*?-->", lambda found: "\n" * found[0].count("\n"), text[:end], flags=re.DOTALL)
    return closed + text[end:]


def format_rasa_markdown(dataset: Dataset) -> str:
    """Data that was read from Markdown, with each example as it was written."""
    examples: dict[str | None, list[str]] = {}
    for case in dataset.cases:
        examples.setdefault(case.intent, []).append(dataset.originals[case.key].written)
    intents = (("intent", name, items) for name, items in examples.items())
    return "\n".join(
        f"## {kind}:{name}\n" + "".join(f"- {item}\n" for item in items)
        for kind, name, items in (*intents, *lexicon_sections(dataset.lexicon))
    )


def format_markdown_responses(responses: Mapping[str, Json]) -> str | None:
    """`None` unless all are plain answers of retrieval intents, which is all that Markdown holds."""
    blocks = []
    for name, variations in responses.items():
        if "/" not in name or not isinstance(variations, list) or not all(map(_is_one_line, variations)):
            return None
        intent = name.removeprefix("utter_")
        blocks.append(
            f"## {intent}\n* {intent}\n" + "".join(f"    - {each['text']}\n" for each in variations)
        )
    return "\n".join(blocks)


def _is_one_line(variation: Json) -> bool:
    return isinstance(variation, dict) and variation.keys() == {"text"} and "\n" not in str(variation["text"])
