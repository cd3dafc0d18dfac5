"""What the user asked for, by flags, a config file or the app. `None` leaves the choice to the defaults."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtt_tui.config.option_table import LIST, MODE, OPTIONS, PATH, PATHS, Kind
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.text.secrets import redact, register_url_secrets

if TYPE_CHECKING:
    from mtt_tui.config.spec import EngineSpec

PATH_OPTIONS = frozenset(name for name, option in OPTIONS.items() if option.kind is PATH)


@dataclass(frozen=True, slots=True)
class RunOptions:
    truth: Path | None = None
    mode: Mode | None = None
    excluded_only: bool | None = None
    nlu_engine: str | None = None
    asr_engine: str | None = None
    train: Path | None = None
    model: Path | None = None
    audio: Path | None = None
    adjmap: Path | None = None
    language: str | None = None
    channel: int | None = None
    concurrency: int | None = None
    limit: int | None = None
    strict: bool | None = None
    cer: bool | None = None
    blame: bool | None = None
    out: Path | None = None
    config: Path | None = None
    project: Path | None = None
    """The `mtt.toml` that was found, so that a resumed run reads the same one."""
    rasa: Path | None = None
    rate_limit: float | None = None
    timeout: float | None = None
    retries: int | None = None
    ca_file: Path | None = None
    proxy: str | None = None
    scheduler: str | None = None
    adapt_speakers: bool | None = None
    use_asr_results: bool | None = None
    threshold: float | None = None
    reject_intent: str | None = None
    ignore_entities: tuple[str, ...] | None = None
    n_best: int | None = None
    fail_under: tuple[str, ...] | None = None
    fail_over: tuple[str, ...] | None = None
    baseline: tuple[str, ...] | None = None
    rasa_view: bool | None = None
    """Also score the run as Rasa would, under the summary's key `rasa`."""
    e2e: bool | None = None
    """Whether stories test NLU too. By default they do if any turn has a text."""
    domain: Path | None = None
    encoding: str | None = None
    normaliser: str | None = None
    more_train: tuple[Path, ...] | None = None
    """What a repeated `--train` names after its first."""
    baseline_stands_in: bool | None = None
    """The built-in baseline was taken, unasked, for the model that a Rasa project lacks."""
    explain: bool | None = None
    perturb: bool | None = None
    budget: int | None = None
    fail_if_worse: tuple[str, ...] | None = None
    speak: str | None = None
    degrade: tuple[str, ...] | None = None
    embed_audio: float | None = None
    columns: str | None = None
    intents_only: bool | None = None
    repeat: int | None = None

    @property
    def has_gates(self) -> bool:
        return bool(self.fail_under or self.fail_over or self.baseline or self.fail_if_worse)

    @property
    def mode_in_force(self) -> Mode:
        return self.mode or (Mode.ASR_NLU if self.speak or self.degrade else Mode.NLU)

    @property
    def chooses_nlu(self) -> bool:
        return bool(self.nlu_engine or self.train or self.model)

    def for_storing(self) -> "RunOptions":
        """Without secrets, and with paths that hold from any working directory."""
        values = {f.name: getattr(self, f.name) for f in fields(self)}
        for name, option in OPTIONS.items():
            if option.secret:
                register_url_secrets(values[name] or "")
        texts = {name: redact(value) for name, value in values.items() if type(value) is str}
        paths = {name: p.absolute() for name, p in values.items() if isinstance(p, Path) and p.exists()}
        more = {"more_train": self.more_train and [path.absolute() for path in self.more_train]}
        return options_from(values | texts | paths | more)

    def over(self, defaults: "RunOptions") -> "RunOptions":
        """These options, with `defaults` for what they leave open."""
        given = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}
        return replace(replace(defaults, more_train=None) if self.train else defaults, **given)


def options_from(values: Mapping[str, Any]) -> RunOptions:
    """From plain values, as argparse and JSON give them. Other names are passed over."""
    given = {name: values[name] for name in OPTIONS if values.get(name) is not None}
    if isinstance(files := given.get("train"), list | tuple):
        given |= {"train": files[0], "more_train": files[1:]} if files[1:] else {"train": files[0]}
    return RunOptions(**{name: _typed(OPTIONS[name].kind, value) for name, value in given.items()})


def checked_options(values: Mapping[str, Any], where: str = "", file: Path | None = None) -> RunOptions:
    """From values as a person gives them, in a file or to the API. One text stands for a list of one."""
    given = {name: value for name, value in values.items() if value is not None}
    for name, value in given.items():
        kind = OPTIONS[name].kind
        given[name] = [value] if kind is LIST and not isinstance(value, list | tuple) else value
        repeated = name == "train" and isinstance(value, list | tuple) and value
        if not (PATHS if repeated else kind).accepts(given[name]):
            raise InputError(f"`{name}`{where} must be {kind.wanted}.", file)
    return options_from(given)


def _typed(kind: Kind, value: Any) -> Any:
    if kind in (LIST, PATHS):
        return tuple(map(os.fspath if kind is LIST else Path, value))
    return Path(value) if kind is PATH else Mode(value.lower()) if kind is MODE else value


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    defaults: RunOptions = field(default_factory=RunOptions)
    """Run options that flags override. `nlu_engine` and `asr_engine` may name one of the engines below."""
    nlu_engines: "Mapping[str, EngineSpec]" = field(default_factory=dict)
    asr_engines: "Mapping[str, EngineSpec]" = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    """Warnings, such as unknown keys."""
