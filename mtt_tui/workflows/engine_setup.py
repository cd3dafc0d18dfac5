"""Listing and saving engines, for the app."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Role, layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.project_file import FILE_NAME
from mtt_tui.config.rasa_project import with_project_model
from mtt_tui.config.spec import EngineSpec
from mtt_tui.config.variables import VARIABLE, save_secret
from mtt_tui.engines.base import Engine
from mtt_tui.engines.registry import abilities_of, engine_class, installed_engines
from mtt_tui.engines.settings import Setting
from mtt_tui.formats.syntax.toml import update_toml
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import redact


@dataclass(frozen=True, slots=True)
class EngineChoice:
    role: Role
    spec: EngineSpec
    summary: str
    settings: tuple[Setting, ...]
    chosen: bool

    @property
    def needs_setting_up(self) -> bool:
        is_ready = abilities_of(self.role, self.spec).runs_here or self.chosen or self.spec.name
        return bool(self.settings) and not is_ready

    def applied_to(self, options: RunOptions) -> RunOptions:
        if self.chosen:
            return options
        if self.role == "asr":
            return replace(options, asr_engine=self.spec.flag)
        return replace(options, nlu_engine=self.spec.flag, model=None)


def engine_choices(options: RunOptions) -> list[EngineChoice]:
    """For each role: the engine in force, the named ones, and every installed kind."""
    # Leaving the engines open brings in a config.json beside the truth file.
    everything = layered(RunOptions(truth=options.truth, config=options.config, asr_engine="mix"))
    choices = []
    roles: tuple[Role, ...] = ("nlu", "asr")
    for role in roles:
        current = choose_engine(role, layered(with_project_model(options)))
        kinds = sorted(
            installed_engines(role), key=lambda kind: not abilities_of(role, EngineSpec(kind)).runs_here
        )
        specs = {kind: EngineSpec(kind) for kind in kinds} | everything.named_engines(role)
        if not current.name:
            specs[current.title] = current
        choices += [_choice(role, spec, name == current.title) for name, spec in specs.items()]
    return choices


def describe_engine(role: Role, spec: EngineSpec) -> str:
    """A few words that need no connection."""
    try:
        return redact(engine_class(role, spec).describe(spec))
    except InputError:
        return redact(Engine.describe(spec))


def save_engine(choice: EngineChoice, name: str, typed: Mapping[str, str], options: RunOptions) -> Path:
    """Write the fields to mtt.toml. A secret goes to the user's own file, with a reference in its place."""
    if not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        raise InputError("The name must start with a letter and hold only letters, digits, - and _.")
    path = _project_file(choice, options)
    if name != choice.spec.name and name in layered(replace(options, project=path)).named_engines(
        choice.role
    ):
        raise InputError(f'There is already an engine named "{name}". Choose another name.')
    settings = [setting for setting in choice.settings if setting.name in typed]
    values = {setting.name: _parsed(setting, typed[setting.name].strip()) for setting in settings}
    for setting in settings:
        if setting.secret and values[setting.name] and not VARIABLE.fullmatch(values[setting.name]):
            variable = f"{name}_{choice.role}_{setting.name}".upper().replace("-", "_")
            save_secret(variable, values[setting.name])
            values[setting.name] = f"${{{variable}}}"
    kept = choice.spec.settings if choice.spec.name and name != choice.spec.name else {}
    for key, value in {"kind": choice.spec.kind, **kept, **values}.items():
        update_toml(path, (choice.role, name, key), value)
    return path


def _project_file(choice: EngineChoice, options: RunOptions) -> Path:
    return choice.spec.source or layered(options).options.project or Path.cwd() / FILE_NAME


def _choice(role: Role, spec: EngineSpec, chosen: bool) -> EngineChoice:
    try:
        engine = engine_class(role, spec)
    except InputError as error:
        return EngineChoice(role, spec, error.problem.message, (), chosen)
    is_set_up = spec.name or spec.target or spec.settings.get("model")
    summary = describe_engine(role, spec).removeprefix(f"{spec.title} ") if is_set_up else engine.SUMMARY
    return EngineChoice(role, spec, summary, engine.SETTINGS, chosen)


def _parsed(setting: Setting, text: str) -> Json:
    if not text:
        if setting.required:
            raise InputError(f"{setting.name} is needed: {setting.help}.")
        return None
    bare = VARIABLE.sub("", text)
    if not setting.secret and redact(bare) != bare and "://" in text:
        raise InputError(f"{setting.name} holds a secret. Write ${{NAME}} in its place, and export NAME.")
    if setting.type is str or (setting.type is object and text[0] not in "[{"):
        return text
    try:
        return json.loads(text)
    except ValueError:
        raise InputError(f"{setting.name} must be written as in JSON: 4, true, or {{...}}.") from None
