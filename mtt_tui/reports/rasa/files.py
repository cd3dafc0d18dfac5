"""The output files of `rasa test nlu`."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import Entity, Prediction
from mtt_tui.reports.rasa.folder import replace_files
from mtt_tui.scoring.rasa_view import (
    PRETRAINED_EXTRACTORS,
    Choice,
    EntityExample,
    Evaluation,
    RasaView,
    extractor_of,
)
from mtt_tui.scoring.values import found_value

_STEMS = ("intent", "response_selection")
_ENDINGS = ("report.json", "errors.json", "successes.json", "confusion_matrix.png", "histogram.png")
Entry = dict[str, Json]


@dataclass(frozen=True, slots=True)
class RasaFileOptions:
    successes: bool = False
    errors: bool = True
    plot: bool = True
    histogram: str | None = None
    """Another name for `intent_histogram.png`. Its extension chooses the format."""
    confmat: str | None = None
    """Another name for `intent_confusion_matrix.png`."""
    warnings: bool = True
    """Whether to list the stories that passed with a warning."""


@dataclass(frozen=True, slots=True)
class _Report:
    stem: str
    title: str
    evaluation: Evaluation[Any]
    entry: Callable[[Any], Json]
    histogram: str | None = None
    confmat: str | None = None


def write_rasa_files(view: RasaView, out: Path, options: RasaFileOptions) -> list[Path]:
    """Files of an earlier evaluation in `out` go, since they would pass for this one's."""
    parts = list(_parts(view, options))
    files: dict[str, str | bytes] = {}
    for part in parts:
        files.update(_json_files(part, options))
        if options.plot and part.evaluation.report.cells:
            files.update(_pictures(part))
    stems = {*_STEMS, *(part.stem for part in parts)}
    return replace_files(out, "nlu", files, (f"{stem}_{ending}" for stem in stems for ending in _ENDINGS))


def json_text(content: Json) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def _parts(view: RasaView, options: RasaFileOptions) -> Iterator[_Report]:
    if view.intents:
        yield _Report("intent", "Intents", view.intents, intent_entry, options.histogram, options.confmat)
    if view.responses:
        yield _Report("response_selection", "Response selection", view.responses, response_entry)
    taken = {*_STEMS, "story"}
    for extractor, evaluation in view.entities.items():
        # The engine chose this name, and it becomes part of a file's.
        stem = re.sub(r"[^\w.-]", "_", extractor).lstrip(".")[:60]
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        yield _Report(stem, f"Entity tokens, {extractor}", evaluation, entity_entry)


def _json_files(part: _Report, options: RasaFileOptions) -> Iterator[tuple[str, str]]:
    found = part.evaluation
    yield f"{part.stem}_report.json", json_text(found.report.as_json())
    if options.errors and found.errors:
        yield f"{part.stem}_errors.json", json_text([part.entry(item) for item in found.errors])
    if options.successes and found.successes:
        yield f"{part.stem}_successes.json", json_text([part.entry(item) for item in found.successes])


def _pictures(part: _Report) -> Iterator[tuple[str, bytes]]:
    from mtt_tui.reports.rasa.plots import confusion_matrix, histogram

    found = part.evaluation
    name = part.confmat or f"{part.stem}_confusion_matrix.png"
    yield name, confusion_matrix(found.report, part.title, _format(name))
    if found.right_confidences or found.wrong_confidences:
        name = part.histogram or f"{part.stem}_histogram.png"
        yield name, histogram(found.right_confidences, found.wrong_confidences, part.title, _format(name))


def _format(name: str) -> str:
    return Path(name).suffix[1:].lower() or "png"


def intent_entry(choice: Choice) -> Entry:
    return {"text": choice.text, "intent": choice.expected, "intent_prediction": _chosen(choice)}


def response_entry(choice: Choice) -> Entry:
    return {
        "text": choice.text,
        "intent_response_key_target": choice.expected,
        "intent_response_key_prediction": _chosen(choice),
    }


def entity_entry(example: EntityExample) -> Entry:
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
