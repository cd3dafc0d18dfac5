"""The JSON inside `run.db`. Fields at their default are left out, so a new field needs no migration."""

import json
from dataclasses import fields
from functools import cache, lru_cache
from pathlib import Path
from sys import intern
from typing import Any

from mtt_tui.config.options import options_from
from mtt_tui.config.spec import EngineSpec, RunSpec, ScoringOptions
from mtt_tui.engines.base import EngineInfo
from mtt_tui.model.answers import (
    ActionChoice,
    Answer,
    Entity,
    Mode,
    NoAnswer,
    Prediction,
    Reading,
    Replay,
    Stage,
    StepAnswer,
    Transcript,
)
from mtt_tui.model.cases import Annotation, Case, Json
from mtt_tui.model.errors import Problem
from mtt_tui.model.stories import BotAction, Step, Story, StoryEvent, UserTurn
from mtt_tui.runs.record import Activity, RunRecord, Training
from mtt_tui.text.secrets import redact

_STEP_TYPES: dict[str, type] = {"user": UserTurn, "action": BotAction, "event": StoryEvent}
_STEP_NAMES = {step_type: name for name, step_type in _STEP_TYPES.items()}


@cache
def _stored_fields(record_type: type) -> tuple[tuple[str, Any], ...]:
    # Raw answers, which take no part in comparisons, have a column of their own.
    return tuple((field.name, field.default) for field in fields(record_type) if field.compare)


def _plain(value: Any) -> Json:
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, Reading):
        # A run holds ten of these per case, so they go without their field names.
        return [value.intent, value.confidence, value.entities]
    if isinstance(value, EngineSpec):
        return {"kind": value.kind, "target": value.target and redact(value.target), "name": value.name}
    record_type: type = type(value)
    tag = {"step": _STEP_NAMES[record_type]} if record_type in _STEP_NAMES else {}
    return tag | {
        name: item
        for name, default in _stored_fields(record_type)
        if (item := getattr(value, name)) != default
    }


encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


def decode_case(text: str) -> Case:
    return case_from(json.loads(text))


def decode_training(text: str) -> Training:
    data = json.loads(text)
    return Training(tuple(map(case_from, data["samples"])), tuple(data.get("listed", ())))


def case_from(data: dict[str, Any]) -> Case:
    if "entities" in data:
        data["entities"] = tuple(map(_annotation, data["entities"]))
    if story := data.get("story"):
        data["story"] = Story(**story | {"steps": tuple(map(_step, story["steps"]))})
    return Case(**_interned(data, "text", "intent", "speaker", "source"))


def decode_answer(stage: Stage, text: str) -> Answer:
    data = json.loads(text)
    if "reason" in data:
        return NoAnswer(**data)
    if stage is Stage.ASR:
        return Transcript(**_tupled(data, "alternatives", "warnings"))
    if stage is Stage.ACTION:
        return Replay(tuple(map(_step_answer, data["steps"])), tuple(data.get("warnings", ())))
    return _prediction(data)


def _step(data: dict[str, Any]) -> Step:
    if "entities" in data:
        data["entities"] = tuple(map(_annotation, data["entities"]))
    step: Step = _STEP_TYPES[data.pop("step")](**data)
    return step


def _step_answer(data: dict[str, Any]) -> StepAnswer:
    if "nlu" in data:
        data["nlu"] = _prediction(data["nlu"])
    if choice := data.get("choice"):
        data["choice"] = ActionChoice(**choice | {"ranking": tuple(map(_reading, choice.get("ranking", ())))})
    return StepAnswer(**data)


def _prediction(data: dict[str, Any]) -> Prediction:
    if "entities" in data:
        data["entities"] = _entities(data["entities"])
    if "ranking" in data:
        data["ranking"] = tuple(map(_reading, data["ranking"]))
    if "tokens" in data:
        data["tokens"] = tuple(_span(*token) for token in data["tokens"])
    if "responses" in data:
        data["responses"] = tuple((name, _reading(reading)) for name, reading in data["responses"])
    return Prediction(**_tupled(_interned(data, "text", "intent"), "warnings"))


def decode_record(text: str) -> RunRecord:
    return record_from(json.loads(text))


def record_from(data: dict[str, Any]) -> RunRecord:
    data = _tupled(data, "in_training")
    data["spec"] = _spec(data["spec"])
    data["options"] = options_from(data["options"])
    data["problems"] = tuple(Problem(**problem) for problem in data.get("problems", ()))
    for role in data.keys() & {"nlu", "asr"}:
        data[role] = EngineInfo(**_tupled(data[role], "notes"))
    return RunRecord(**data)


def decode_activity(text: str) -> Activity:
    data = json.loads(text)
    data["asking"] = {int(position): Stage(stage) for position, stage in data["asking"].items()}
    return Activity(**data)


def _spec(data: dict[str, Any]) -> RunSpec:
    data["mode"] = Mode(data.get("mode", Mode.NLU))
    data["scoring"] = ScoringOptions(**_tupled(data["scoring"], "ignore_entities"))
    for name in data.keys() & {"truth", "train", "audio", "adjmap", "domain"}:
        data[name] = Path(data[name])
    for role in data.keys() & {"nlu", "asr"}:
        data[role] = EngineSpec(data[role]["kind"], data[role].get("target"), name=data[role].get("name"))
    return RunSpec(**data)


def _annotation(item: dict[str, Any]) -> Annotation:
    return Annotation(**_interned(item, "name", "literal", "value"))


def _entities(items: list[dict[str, Any]]) -> tuple[Entity, ...]:
    return tuple(Entity(**_interned(item, "name", "literal", "value", "extractor")) for item in items)


def _reading(item: list[Any]) -> Reading:
    intent, confidence, entities = item
    if entities is None:
        return _shared_reading(intent, confidence)
    return Reading(intern(intent), confidence, _entities(entities))


@lru_cache(maxsize=1 << 16, typed=True)
def _shared_reading(intent: str, confidence: float | None) -> Reading:
    """Rankings are the bulk of a large run, and their tails repeat where an engine rounds its confidences."""
    return Reading(intern(intent), confidence)


@cache
def _span(start: int, end: int) -> tuple[int, int]:
    """Cached so that a large run shares its few distinct spans."""
    return start, end


def _interned(data: dict[str, Any], *names: str) -> dict[str, Any]:
    for name in names:
        if type(data.get(name)) is str:
            data[name] = intern(data[name])
    return data


def _tupled(data: dict[str, Any], *names: str) -> dict[str, Any]:
    for name in names:
        if name in data:
            data[name] = tuple(data[name])
    return data
