"""Finds engines by entry point, importing only the one that is asked for."""

from importlib.metadata import entry_points
from typing import Literal, TypeVar

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import AsrEngine, Engine, EngineContext, NluEngine
from mtt_tui.model.errors import InputError

Role = Literal["nlu", "asr"]
E = TypeVar("E", bound=Engine)


def installed_engines(role: Role) -> list[str]:
    return sorted(entry_points(group=f"mtt.{role}_engines").names)


def nlu_engine(spec: EngineSpec, context: EngineContext) -> NluEngine:
    return _create("nlu", NluEngine, spec, context)  # type: ignore[type-abstract]


def asr_engine(spec: EngineSpec, context: EngineContext) -> AsrEngine:
    return _create("asr", AsrEngine, spec, context)  # type: ignore[type-abstract]


def _create(role: Role, base: type[E], spec: EngineSpec, context: EngineContext) -> E:
    found = entry_points(group=f"mtt.{role}_engines", name=spec.kind)
    if not found:
        choices = ", ".join(installed_engines(role))
        raise InputError(f'There is no {role.upper()} engine named "{spec.kind}". Choose one of: {choices}.')
    entry = found[spec.kind]
    try:
        engine_class = entry.load()
    except (ImportError, AttributeError) as error:
        raise InputError(
            f'The engine "{spec.kind}" cannot be loaded: {error}. Reinstall the package that provides it.'
        ) from error
    engine = engine_class(spec, context)
    if not isinstance(engine, base):
        raise InputError(f'The engine "{spec.kind}" ({entry.value}) must subclass {base.__name__}.')
    return engine
