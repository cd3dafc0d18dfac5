"""A dataset as the files that a version of Rasa trains on."""

import re
from pathlib import Path
from typing import NamedTuple

from yaml import Node

from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.formats.rasa.markdown import format_markdown_responses
from mtt_tui.formats.rasa.yaml_writer import is_writable, rasa_training_data
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, items, scalar
from mtt_tui.model.dataset import Dataset
from mtt_tui.text.language import language_code

_KINDS = ("intent", "synonym", "regex", "lookup")
# Markdown has no escapes, and Rasa finds a heading or a comment anywhere in a line.
_NOT_AN_ITEM = re.compile(r"##.*:.|<!--")


class TrainingData(NamedTuple):
    nlu: str
    responses: str
    """Empty where `nlu` holds them."""
    left_out: list[str]
    """The texts that Rasa would have misread, and those without an intent."""


def training_data(dataset: Dataset, markdown: bool) -> TrainingData:
    document = rasa_training_data(dataset)
    left_out = [case.text for case in dataset.cases if not case.excluded and not is_writable(case)]
    if not markdown:
        return TrainingData(document, "", left_out)
    keys = fields(compose_yaml(document, dataset.path), dataset.path)
    lines = []
    for block in (fields(node, dataset.path) for node in items(keys["nlu"])):
        lines += [f"## {kind}:{scalar(block[kind])}" for kind in _KINDS if kind in block]
        for example in _examples(block["examples"], dataset.path):
            if _NOT_AN_ITEM.search(example):
                left_out.append(example)
            else:
                lines.append(f"- {example}")
    # A selector of 1.x learns a response's text, so each intent gets a text of its own.
    names = fields(keys.get("responses"), dataset.path)
    responses = format_markdown_responses({name: [{"text": name}] for name in names})
    return TrainingData("\n".join(lines) + "\n", responses or "", left_out)


def unlocated_entities(dataset: Dataset) -> list[tuple[str, str]]:
    """The name and sample of each entity that cannot be marked up, since its words are not in the text."""
    language = language_code(dataset.language)
    return [
        (entity.name, case.text)
        for case in dataset.cases
        if not case.excluded and any(entity.start is None for entity in case.entities or ())
        for entity in with_offsets(case, language).entities or ()
        if entity.start is None
    ]


def _examples(node: Node, path: Path) -> list[str]:
    listed = [" ".join(scalar(fields(item, path)["text"]).splitlines()) for item in items(node)]
    return listed or [line.removeprefix("- ") for line in scalar(node).split("\n") if line]
