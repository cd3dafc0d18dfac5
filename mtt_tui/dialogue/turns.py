"""What a user turn leaves in a conversation's history, by the rules of Rasa's own evaluator."""

import json
import re
from dataclasses import replace

from mtt_tui.engines.base import InterpretedTurn
from mtt_tui.model.answers import Entity, Prediction
from mtt_tui.model.cases import Annotation, base_intent
from mtt_tui.model.stories import UserTurn

EXTRACTOR = "RegexInterpreter"
_MESSAGE = re.compile(r"/(?P<intent>[^{@]+)(?:@(?P<confidence>\d*\.?\d+))?(?P<entities>\{.+)?", re.DOTALL)


def as_told(turn: UserTurn) -> UserTurn:
    """Policies know a retrieval intent by its base name."""
    return replace(turn, intent=turn.intent and base_intent(turn.intent))


def as_misread(turn: UserTurn) -> UserTurn:
    """After an NLU mistake Rasa goes on with the intent's full name, and forgets roles and groups."""
    return replace(turn, entities=tuple(replace(entity, role=None, group=None) for entity in turn.entities))


def as_interpreted(turn: UserTurn, parse: Prediction) -> InterpretedTurn:
    entities = tuple(
        Annotation(
            found.name, found.value, start=found.start, end=found.end, role=found.role, group=found.group
        )
        for found in parse.entities
    )
    intent = parse.intent and base_intent(parse.intent)
    return InterpretedTurn(intent, turn.text, entities, turn.line, parse.confidence)


def as_misinterpreted(turn: UserTurn, parse: Prediction) -> InterpretedTurn:
    """Rasa 1 keeps NLU's confidence and ranking beside the story's labels, and most policies go by those."""
    ranking = tuple(replace(reading, intent=base_intent(reading.intent)) for reading in parse.ranking)
    return InterpretedTurn(turn.intent, turn.text, turn.entities, turn.line, parse.confidence, ranking)


def rasa_accepts(turn: UserTurn, parse: Prediction) -> bool:
    """This steers the rest of the replay. It is not the turn's verdict, which looks at roles too."""
    if turn.intent not in (parse.intent, parse.intent and base_intent(parse.intent)):
        return False
    expected = {(e.name, str(e.value_or_literal), e.start, e.end) for e in turn.entities}
    found = {(e.name, str(e.value), e.start, e.end) for e in parse.entities}
    if any(entity.start is None for entity in turn.entities):
        return {mention[:2] for mention in expected} == {mention[:2] for mention in found}
    return expected == found


def read_slash_message(text: str) -> Prediction | None:
    """`/inform{"vehicle": "car"}`, else `None`. As in Rasa, each entity spans the whole JSON object."""
    text = text.strip()
    if not (found := _MESSAGE.match(text)):
        return None
    start, end = found.span("entities")
    try:
        values = json.loads(found["entities"] or "{}")
    except (ValueError, RecursionError):
        values, warnings = {}, ["its entities are not valid JSON, so none were read"]
    else:
        warnings = []
    entities = tuple(
        Entity(name, text[start:end], value, start, end, extractor=EXTRACTOR)
        for name, given in values.items()
        for value in (given if isinstance(given, list) else [given])
    )
    confidence = min(float(found["confidence"] or 1), 1.0)
    return Prediction(text, found["intent"].strip(), confidence, entities, warnings=tuple(warnings))
