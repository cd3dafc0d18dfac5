"""The JSON inside `run.db`. What it means never depends on a default of today's classes."""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, asdict, fields
from functools import cache, lru_cache
from inspect import signature
from itertools import starmap
from pathlib import Path
from sys import intern
from typing import Any, TypeVar

from mtt_tui.config.options import LIST, OPTIONS, PATH_OPTIONS, RunOptions, ScoringOptions, options_from
from mtt_tui.config.spec import EngineSpec, RunSpec
from mtt_tui.engines.base import EngineInfo
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import (
    ActionChoice,
    Answer,
    BotEvent,
    Entity,
    NoAnswer,
    Prediction,
    Reading,
    Replay,
    Stage,
    StepAnswer,
    TimedWord,
    Transcript,
    Usage,
)
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.model.rejecting import DEFAULT_REJECT_INTENT
from mtt_tui.model.stories import BotAction, Expectation, Step, Story, StoryEvent, UserTurn
from mtt_tui.runs.record import Activity, RunRecord, Training
from mtt_tui.text.secrets import redact

T = TypeVar("T")
Reader = Callable[[Any], T]
_STEP_TYPES: dict[str, type] = {
    "user": UserTurn,
    "action": BotAction,
    "event": StoryEvent,
    "check": Expectation,
}
_STORED_USAGE = Usage._fields.index("cached_tokens")
_STEP_NAMES = {step_type: name for name, step_type in _STEP_TYPES.items()}


def _nulls(names: str, **others: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split()) | others


# What format 1 means by a field that is left out. Add to it for a new field, and never change it.
_ABSENT: dict[type, dict[str, Any]] = {
    RunRecord: _nulls("git_commit nlu asr in_training", command="", mtt_version="", truth_digest=""),
    RunOptions: _nulls(" ".join(OPTIONS)),
    RunSpec: _nulls("nlu asr train audio adjmap domain channel limit voice condition", mode=Mode.NLU)
    | {"excluded_only": False, "blame": True, "use_asr_results": True, "e2e": False, "more_train": ()}
    | {"phrases": ()},
    ScoringOptions: asdict(ScoringOptions()),
    Case: _nulls(
        "intent entities story", speaker="", audio="", line=0, source="", occurrence=0, excluded=False
    )
    | {"deleted": False, "columns": ()},
    Annotation: _nulls("value literal canonical formatted_literal start end role group chain"),
    UserTurn: _nulls("text metadata", entities=(), line=0),
    Expectation: _nulls("name text pattern buttons", values=(), negated=False, in_order=False, line=0),
    BotEvent: _nulls("name value fault", text="", buttons=()),
    Replay: {"not_applied": ()},
    BotAction: _nulls("", line=0, implied=False, is_text=False),
    StoryEvent: _nulls("name value", line=0, bare=False),
    Entity: _nulls(
        "value start end formatted_literal role group confidence extractor", literal="", invented=False
    ),
    Prediction: _nulls("confidence tokens usage", entities=(), ranking=(), responses=(), warnings=())
    | {"invented_intent": False},
    Transcript: _nulls("confidence handoff flaw usage", alternatives=(), warnings=(), words=()),
    NoAnswer: _nulls("usage"),
    StepAnswer: _nulls("nlu choice active_loop after passes_as meant usage", events=(), is_tracked=False),
    ActionChoice: _nulls("confidence policy usage", ranking=()),
}
# The spec is written in full, but for the engines and files that a run does not have.
_LEFT_OUT = _ABSENT | {
    RunSpec: _nulls("nlu asr train audio adjmap domain voice condition", phrases=()),
    ScoringOptions: {},
}


class LaterField(ValueError):
    """A record holds what only a later mtt knows."""


@contextmanager
def readable(damaged: str, path: Path, line: int | None = None) -> Iterator[None]:
    """Explains a failure to decode. `damaged` is the message, unless a later mtt is the cause."""
    try:
        yield
    except LaterField as field:
        raise InputError(f"A newer mtt wrote this, with `{field}`. Upgrade mtt.", path, line) from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(damaged, path, line) from error


@cache
def _stored_fields(record_type: type) -> tuple[tuple[str, Any], ...]:
    # Raw answers have a column of their own.
    left_out = _LEFT_OUT.get(record_type, {})
    stored = (each.name for each in fields(record_type) if each.compare or each.name == "usage")
    return tuple((name, left_out.get(name, MISSING)) for name in stored)


def _plain(value: Any) -> Json:
    if isinstance(value, Reading):
        # A run holds ten of these per case, so they go without their field names.
        return [value.intent, value.confidence, value.entities]
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, EngineSpec):
        return {"kind": value.kind, "target": value.target and redact(value.target), "name": value.name}
    record_type: type = type(value)
    data: dict[str, Json] = {"step": _STEP_NAMES[record_type]} if record_type in _STEP_NAMES else {}
    for name, absent in _stored_fields(record_type):
        if (item := getattr(value, name)) != absent:
            if name == "ranking":
                item = [(r.intent, r.confidence, r.entities) for r in item]
            data[name] = item[:_STORED_USAGE] if name == "usage" else item
    return data


encode = json.JSONEncoder(default=_plain, separators=(",", ":"), check_circular=False).encode


def reader(
    record_type: type[T], absent: Mapping[str, Any] | None = None, /, **parts: Reader[Any]
) -> Reader[T]:
    """Makes a record of its JSON. `parts` convert the fields that are more than plain values."""
    pinned, convert = dict(absent or _ABSENT.get(record_type, {})), tuple(parts.items())

    def read(data: dict[str, Any]) -> T:
        for name, part in convert:
            if (value := data.get(name)) is not None:
                data[name] = part(value)
        try:
            return record_type(**pinned | data)
        except TypeError:
            _refuse_later(data, signature(record_type).parameters)
            raise

    return read


def each(read: Reader[T]) -> Reader[tuple[T, ...]]:
    return lambda items: tuple(map(read, items))


def by_name(read: Reader[T]) -> Reader[dict[str, T]]:
    return lambda items: {name: read(item) for name, item in items.items()}


def _refuse_later(names: Iterable[str], known: Container[str]) -> None:
    for name in names:
        if name not in known:
            raise LaterField(name)


def stored_options(data: dict[str, Any]) -> RunOptions:
    _refuse_later(data, OPTIONS)
    return options_from(data)


def _usage(stored: list[Any]) -> Usage:
    return Usage(*stored)


def _shared(value: Json) -> Json:
    return intern(value) if type(value) is str else value


def _step(data: dict[str, Any]) -> Step:
    kind = data.pop("step")
    _refuse_later([kind], _STEPS)
    step: Step = _STEPS[kind](data)
    return step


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


_annotations = each(reader(Annotation, name=intern, literal=intern, value=_shared))
_entities = each(reader(Entity, name=intern, literal=intern, value=_shared, extractor=intern))
_STEPS: dict[str, Reader[Any]] = {
    name: reader(kind, entities=_annotations, buttons=each(tuple), values=tuple)
    for name, kind in _STEP_TYPES.items()
}
_story = reader(Story, steps=each(_step))
case_from = reader(
    Case,
    text=intern,
    intent=intern,
    speaker=intern,
    source=intern,
    entities=_annotations,
    story=_story,
    columns=each(lambda pair: tuple(map(intern, pair))),
)
_prediction = reader(
    Prediction,
    text=intern,
    intent=intern,
    entities=_entities,
    ranking=each(_reading),
    tokens=lambda tokens: tuple(starmap(_span, tokens)),
    responses=each(lambda pair: (pair[0], _reading(pair[1]))),
    warnings=tuple,
    usage=_usage,
)
_step_answer = reader(
    StepAnswer,
    events=each(reader(BotEvent, buttons=each(tuple))),
    usage=_usage,
    nlu=_prediction,
    choice=reader(ActionChoice, ranking=each(_reading), usage=_usage),
)
_ANSWERS: dict[Stage, Reader[Answer]] = {
    Stage.ASR: reader(
        Transcript, alternatives=tuple, warnings=tuple, words=each(TimedWord._make), usage=_usage
    ),
    Stage.ACTION: reader(Replay, steps=each(_step_answer), warnings=tuple, not_applied=tuple),
}
_no_answer = reader(NoAnswer, usage=_usage)
_spec = reader(
    RunSpec,
    mode=Mode,
    more_train=each(Path),
    phrases=tuple,
    scoring=reader(ScoringOptions, **{name: tuple for name in OPTIONS if OPTIONS[name].kind is LIST}),
    **dict.fromkeys(("nlu", "asr"), reader(EngineSpec)),
    **dict.fromkeys(PATH_OPTIONS, Path),
)
_record = reader(
    RunRecord,
    spec=_spec,
    options=stored_options,
    problems=each(reader(Problem)),
    in_training=tuple,
    **dict.fromkeys(("nlu", "asr"), reader(EngineInfo, notes=tuple)),
)


def record_from(data: dict[str, Any]) -> RunRecord:
    # Format 1 was first written with the default reject intent in place of "the data's own".
    scoring, options = data["spec"].get("scoring") or {}, data.get("options") or {}
    if scoring.get("reject_intent") == DEFAULT_REJECT_INTENT and not options.get("reject_intent"):
        scoring["reject_intent"] = None
    return _record(data)


def decode_case(text: str) -> Case:
    return case_from(json.loads(text))


def decode_record(text: str) -> RunRecord:
    return record_from(json.loads(text))


def decode_answer(stage: Stage, text: str) -> Answer:
    data = json.loads(text)
    return _no_answer(data) if "reason" in data else _ANSWERS.get(stage, _prediction)(data)


def decode_training(text: str) -> Training:
    return reader(Training, samples=each(case_from), listed=tuple)(json.loads(text))


def decode_activity(text: str) -> Activity:
    read = reader(Activity, asking=lambda stages: {int(at): Stage(stage) for at, stage in stages.items()})
    return read(json.loads(text))
