"""Finds engines by entry point, importing only the one that is asked for."""

import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Literal, cast

from mtt_tui.config.layers import Role
from mtt_tui.config.spec import EngineSpec, RunSpec
from mtt_tui.engines.base import (
    Abilities,
    AsrEngine,
    ChatEngine,
    DialogueEngine,
    Engine,
    EngineContext,
    NluEngine,
)
from mtt_tui.engines.function import FunctionNlu
from mtt_tui.engines.recorded import Recorded, Transcribed
from mtt_tui.engines.settings import unknown_settings
from mtt_tui.model.cases import RECORDED, TRANSCRIBED
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import redact

AnyRole = Role | Literal["dialogue", "chat"]
_FUNCTION = re.compile(r"[\w.]+:(?:[^\W\d][\w.]*|<.+>)")
_BASES: dict[str, type] = {"nlu": NluEngine, "asr": AsrEngine, "dialogue": DialogueEngine, "chat": ChatEngine}


def installed_engines(role: AnyRole) -> list[str]:
    return sorted(_entry_points(role, tuple(sys.path)).names)


def nlu_engine(spec: EngineSpec, context: EngineContext) -> NluEngine:
    return cast(NluEngine, engine_class("nlu", spec)(spec, context))


def asr_engine(spec: EngineSpec, context: EngineContext) -> AsrEngine:
    return cast(AsrEngine, engine_class("asr", spec)(spec, context))


def dialogue_engine(spec: EngineSpec, context: EngineContext) -> DialogueEngine:
    return cast(DialogueEngine, engine_class("dialogue", spec)(spec, context))


def chat_engine(spec: EngineSpec, context: EngineContext) -> ChatEngine:
    return cast(ChatEngine, engine_class("chat", spec)(spec, context))


def engine_class(role: AnyRole, spec: EngineSpec) -> type[Engine]:
    if role == "nlu" and _FUNCTION.fullmatch(spec.kind):
        return FunctionNlu
    if role == "asr" and spec.kind == TRANSCRIBED:
        return Transcribed
    if role == "nlu" and spec.kind == RECORDED:
        return Recorded
    found = _entry_points(role, tuple(sys.path)).select(name=spec.kind)
    if not found and role == "chat":
        raise InputError(
            f'These tests talk to a running bot, and the engine "{spec.title}" is none.'
            " Name one with --nlu-engine rasa=URL, or an archive with --model FILE.",
            spec.source,
        )
    if not found:
        choices = ", ".join(installed_engines(role))
        raise InputError(
            f"{_why_missing(role, spec)} Choose one of: {choices}, or a name from mtt.toml.", spec.source
        )
    entry = found[spec.kind]
    try:
        loaded = entry.load()
    except (ImportError, AttributeError) as error:
        raise InputError(
            f'The engine "{spec.kind}" cannot be loaded: {error}. Reinstall the package that provides it.'
        ) from error
    base = _BASES[role]
    if not (isinstance(loaded, type) and issubclass(loaded, base)):
        raise InputError(f'The engine "{spec.kind}" ({entry.value}) must subclass {base.__name__}.')
    return cast(type[Engine], loaded)


def abilities_of(role: AnyRole, spec: EngineSpec | None) -> Abilities:
    """An engine that is not installed, as a stored run may name, has none."""
    try:
        return engine_class(role, spec).abilities(spec) if spec else Abilities()
    except InputError:
        return Abilities()


def nlu_abilities(spec: RunSpec) -> Abilities:
    """Of a run's NLU engine, or of its bot."""
    return abilities_of(spec.mode.engine_role, spec.nlu)


@cache
def _entry_points(role: str, search_path: tuple[str, ...]) -> EntryPoints:
    """Cached for each `sys.path`, since finding them reads every installed package."""
    return entry_points(group=f"mtt.{role}_engines")


def _why_missing(role: str, spec: EngineSpec) -> str:
    if role != "dialogue":
        return f'There is no {role.upper()} engine named "{spec.kind}".'
    if spec.kind in installed_engines("nlu") or _FUNCTION.fullmatch(spec.kind):
        return f'The engine "{spec.title}" only interprets text, so it cannot be tested on stories.'
    return f'There is no dialogue engine named "{spec.kind}".'


@asynccontextmanager
async def opened(engine: Engine) -> AsyncIterator[None]:
    """Enter an engine, and make its `info` fit to show and to store."""
    async with engine:
        info = engine.info
        notes = (*info.notes, *unknown_settings(engine.spec.settings, engine.SETTINGS))
        model = info.model and redact(info.model)
        engine.info = replace(info, label=redact(info.label), model=model, notes=tuple(map(redact, notes)))
        yield
