"""Everything that decides a run, settled before it starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mtt_tui.config.options import RunOptions, ScoringOptions
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import Problem
from mtt_tui.model.modes import Mode

EVERY_ENTITY = "*"


@dataclass(frozen=True, slots=True)
class EngineSpec:
    kind: str
    """The name of the engine's entry point: `local`."""
    target: str | None = None
    """What follows `=` in `--nlu-engine` or `--asr-engine`: a URL or a model."""
    settings: Mapping[str, Json] = field(default_factory=dict, repr=False)
    """They may hold secrets, so they are never stored with a run."""
    name: str | None = None
    """What a config file calls the engine."""
    source: Path | None = None
    """That file."""

    @property
    def title(self) -> str:
        return self.name or self.kind

    @property
    def flag(self) -> str:
        """What `--nlu-engine` or `--asr-engine` would say."""
        return "=".join(filter(None, (self.title, self.target)))

    @property
    def short_target(self) -> str:
        """Its URL, or the name of its model."""
        target = str(self.target or self.settings.get("url") or self.settings.get("model") or "")
        return target if "://" in target else Path(target).name

    def path(self, given: str) -> Path:
        """A setting's relative path starts at the file that gives it."""
        return (self.source.parent if self.source else Path()) / Path(given).expanduser()


@dataclass(frozen=True, slots=True)
class RunSpec:
    truth: Path
    mode: Mode = Mode.NLU
    nlu: EngineSpec | None = None
    asr: EngineSpec | None = None
    scoring: ScoringOptions = field(default_factory=ScoringOptions)
    excluded_only: bool = False
    train: Path | None = None
    """What the local engines learn from."""
    audio: Path | None = None
    """The folder that clip names are relative to."""
    adjmap: Path | None = None
    channel: int | None = None
    """Counted from 1."""
    limit: int | None = None
    blame: bool = True
    """In ASR+NLU, also ask NLU on the true transcription."""
    use_asr_results: bool = True
    """False gives NLU the transcription although ASR runs, as a Mix config can ask."""
    e2e: bool = False
    """In stories, also check what NLU makes of each turn's text."""
    domain: Path | None = None
    """The local bot's domain, where it is not its project's own."""
    more_train: tuple[Path, ...] = ()
    """What is learned from besides `train`."""
    voice: str | None = None
    """Names the speech program, where the clips in `audio` were made from the transcriptions."""
    condition: str | None = None
    """How each clip is degraded before ASR hears it: `phone`, `noise=10`."""
    phrases: tuple[str, ...] = ()
    """What `--vocabulary` listed, so that a resumed run listens for the same."""


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    defaults: RunOptions = field(default_factory=RunOptions)
    """Run options that flags override. `nlu_engine` and `asr_engine` may name one of the engines below."""
    nlu_engines: Mapping[str, EngineSpec] = field(default_factory=dict)
    asr_engines: Mapping[str, EngineSpec] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    """Warnings, such as unknown keys."""
