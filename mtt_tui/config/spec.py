"""Everything that decides a run, settled before it starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mtt_tui.model.answers import Mode
from mtt_tui.model.cases import Json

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

    def path(self, given: str) -> Path:
        """A setting's relative path starts at the file that gives it."""
        return (self.source.parent if self.source else Path()) / Path(given).expanduser()


@dataclass(frozen=True, slots=True)
class ScoringOptions:
    strict: bool = False
    """Compare text as written, after the adjudication map and nothing else."""
    cer: bool = False
    """Count errors in characters instead of words."""
    language: str | None = None
    adjmap: str = ""
    """The adjudication map's text, so that a run can be scored again without the file."""
    threshold: float | None = None
    """An intent less confident than this counts as `reject_intent`."""
    reject_intent: str = "NO_INTENT"
    ignore_entities: tuple[str, ...] = ()
    n_best: int = 1
    """A case passes if any of its first so many readings is right; 0 for all of them."""
    normaliser: str = "mtt"
    """Of transcripts: `mtt` or `whisper`."""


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
