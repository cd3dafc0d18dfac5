"""Rasa's entities exactly as it sent them, for the files that repeat them."""

import json
from pathlib import Path

from mtt_tui.model.answers import Stage
from mtt_tui.model.cases import Json
from mtt_tui.runs.database import connect

_QUERY = """SELECT position, raw FROM answers WHERE stage = ? AND instr(raw, '"extractor"')"""


def raw_entities(folder: Path) -> dict[int, Json]:
    """By position, for the NLU answers that name an extractor."""
    with connect(folder) as connection:
        answers = ((position, json.loads(raw)) for position, raw in connection.execute(_QUERY, (Stage.NLU,)))
        return {position: raw.get("entities") for position, raw in answers if isinstance(raw, dict)}
