"""Writing Rasa's Markdown NLU data."""

from collections.abc import Mapping

from mtt_tui.formats.rasa_yaml_writer import lexicon_sections
from mtt_tui.model.cases import Json
from mtt_tui.model.dataset import Dataset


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
