"""The entries of Rasa's error and success files."""

from mtt_tui.model.answers import Entity, Prediction
from mtt_tui.model.cases import Annotation, Json
from mtt_tui.scoring.rasa_view import Choice, Example
from mtt_tui.scoring.rasa_view.entities import PRETRAINED_EXTRACTORS, extractor_of
from mtt_tui.scoring.values import found_value

Entry = dict[str, Json]


def intent_entry(choice: Choice) -> Entry:
    return {"text": choice.text, "intent": choice.expected, "intent_prediction": _chosen(choice)}


def response_entry(choice: Choice) -> Entry:
    return {
        "text": choice.text,
        "intent_response_key_target": choice.expected,
        "intent_response_key_prediction": _chosen(choice),
    }


def entity_entry(example: Example) -> Entry:
    prediction = example.prediction
    return {
        "text": prediction.text,
        "entities": [_annotation(annotation, prediction.text) for annotation in example.annotations],
        "predicted_entities": _as_sent(prediction) or [_entity(entity) for entity in prediction.entities],
    }


def _chosen(choice: Choice) -> Entry:
    return {"name": choice.got, "confidence": choice.confidence}


def _annotation(annotation: Annotation, text: str) -> Entry:
    value = annotation.stated_value
    return _mention(annotation, text[annotation.start : annotation.end] if value in (None, "") else value)


def _entity(entity: Entity) -> Entry:
    confidence = {} if entity.confidence is None else {"confidence_entity": entity.confidence}
    return _mention(entity, found_value(entity)) | confidence | {"extractor": extractor_of(entity)}


def _mention(mention: Annotation | Entity, value: Json) -> Entry:
    entry = {"start": mention.start, "end": mention.end, "value": value, "entity": mention.name}
    return entry | {key: part for key, part in (("role", mention.role), ("group", mention.group)) if part}


def _as_sent(prediction: Prediction) -> list[Entry] | None:
    """Rasa's own entries, which say more than an `Entity` keeps: each confidence, and the processors."""
    sent = prediction.raw.get("entities") if isinstance(prediction.raw, dict) else None
    if not isinstance(sent, list) or not all(isinstance(e, dict) and "entity" in e for e in sent):
        return None
    kept = [entry for entry in sent if str(entry.get("extractor")) not in PRETRAINED_EXTRACTORS]
    same = [(e["entity"], e.get("start")) for e in kept] == [(e.name, e.start) for e in prediction.entities]
    return kept if same else None
