"""What a user turn leaves in a conversation's history, by the rules of Rasa's own evaluator."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from mtt_tui.engines.base import InterpretedTurn, entity_value
from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Annotation, Json, base_intent
from mtt_tui.model.stories import Domain, StoryEvent, UserTurn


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
    expected = {(e.name, str(entity_value(e)), e.start, e.end) for e in turn.entities}
    found = {(e.name, str(e.value), e.start, e.end) for e in parse.entities}
    if any(entity.start is None for entity in turn.entities):
        return {mention[:2] for mention in expected} == {mention[:2] for mention in found}
    return expected == found


def slots_from_entities(turn: UserTurn, domain: Domain) -> Iterator[StoryEvent]:
    if not (turn.entities and domain.store_entities_as_slots):
        return
    for name, slot in domain.slots.items():
        mappings = [mapping for mapping in slot.mappings if _fills_outside_forms(mapping)]
        values = [entity_value(e) for mapping in mappings for e in turn.entities if _matches(e, mapping)]
        if values:
            yield StoryEvent("slot", name, values if slot.type == "list" else values[-1], turn.line)


def with_value(event: StoryEvent, domain: Domain) -> StoryEvent:
    """A slot that the story only names gets the value that Rasa gives it."""
    slot = domain.slots.get(event.name or "") if event.bare else None
    return replace(event, value={"text": "filled", "list": ["filled"]}.get(slot.type)) if slot else event


def _fills_outside_forms(mapping: Mapping[str, Json]) -> bool:
    conditions = mapping.get("conditions")
    first = conditions[0] if isinstance(conditions, list | tuple) and conditions else None
    in_form = isinstance(first, Mapping) and first.get("active_loop") is not None
    return mapping.get("type") == "from_entity" and not in_form


def _matches(entity: Annotation, mapping: Mapping[str, Json]) -> bool:
    wanted = (mapping.get("entity"), mapping.get("role"), mapping.get("group"))
    return (entity.name, entity.role, entity.group) == wanted
