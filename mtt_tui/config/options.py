"""What the user asked for, on the command line or in the app. `None` leaves the choice to the defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from mtt_tui.config.spec import EngineSpec
from mtt_tui.model.answers import Mode
from mtt_tui.model.errors import Problem
from mtt_tui.text.secrets import redact

PATH_OPTIONS = frozenset(
    ("truth", "train", "model", "audio", "adjmap", "out", "config", "project", "rasa", "ca_file", "domain")
)
_REPEATED_OPTIONS = frozenset(("ignore_entities", "fail_under", "fail_over", "baseline"))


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

    @property
    def has_gates(self) -> bool:
        return bool(self.fail_under or self.fail_over or self.baseline)

    @property
    def chooses_nlu(self) -> bool:
        return bool(self.nlu_engine or self.train or self.model)

    def for_storing(self) -> "RunOptions":
        """Without secrets, and with paths that hold from any working directory."""
        values = {f.name: getattr(self, f.name) for f in fields(self)}
        texts = {name: redact(value) for name, value in values.items() if type(value) is str}
        paths = {name: p.absolute() for name, p in values.items() if isinstance(p, Path) and p.exists()}
        return options_from(values | texts | paths)

    def over(self, defaults: "RunOptions") -> "RunOptions":
        """These options, with `defaults` for what they leave open."""
        given = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}
        return replace(defaults, **given)


def options_from(values: Mapping[str, Any]) -> RunOptions:
    """From plain values, as argparse and JSON give them. Other names are passed over."""
    given = {f.name: value for f in fields(RunOptions) if (value := values.get(f.name)) is not None}
    for name in given.keys() & PATH_OPTIONS:
        given[name] = Path(given[name])
    if "mode" in given:
        given["mode"] = Mode(given["mode"])
    for name in given.keys() & _REPEATED_OPTIONS:
        given[name] = tuple(given[name])
    return RunOptions(**given)


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    defaults: RunOptions = field(default_factory=RunOptions)
    """Run options that flags override. `nlu_engine` and `asr_engine` may name one of the engines below."""
    nlu_engines: Mapping[str, EngineSpec] = field(default_factory=dict)
    asr_engines: Mapping[str, EngineSpec] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    """Warnings, such as unknown keys."""
