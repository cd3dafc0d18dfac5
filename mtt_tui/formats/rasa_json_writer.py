"""Writing Rasa's JSON NLU data."""

import json

from mtt_tui.formats.rasa_yaml_writer import lexicon_sections
from mtt_tui.model.cases import Json
from mtt_tui.model.dataset import Dataset


def format_rasa_json(dataset: Dataset) -> str:
    """Data that was read from JSON, with each example as it was written."""
    synonyms: list[Json] = []
    regexes: list[Json] = []
    lookups: list[Json] = []
    for kind, name, items in lexicon_sections(dataset.lexicon):
        if kind == "synonym":
            synonyms.append({"value": name, "synonyms": items})
        elif kind == "regex":
            regexes += ({"name": name, "pattern": pattern} for pattern in items)
        else:
            lookups.append({"name": name, "elements": items})
    content = {
        "common_examples": [dataset.originals[case.key].written for case in dataset.cases],
        "entity_synonyms": synonyms,
        "regex_features": regexes,
        "lookup_tables": lookups,
    }
    return json.dumps({"rasa_nlu_data": content}, indent=2, ensure_ascii=False) + "\n"
