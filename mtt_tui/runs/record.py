"""What a run says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import EngineInfo
from mtt_tui.model.answers import Stage
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import Problem


@dataclass(frozen=True, slots=True)
class RunRecord:
    spec: RunSpec
    started: str
    """ISO 8601, with the zone."""
    command: str = ""
    options: RunOptions = field(default_factory=RunOptions)
    """As the user gave them, less their secrets: `mtt resume` sets the engines up from these."""
    mtt_version: str = ""
    git_commit: str | None = None
    truth_digest: str = ""
    nlu: EngineInfo | None = None
    asr: EngineInfo | None = None
    problems: tuple[Problem, ...] = ()
    in_training: tuple[int, ...] | None = None
    """Positions of the cases that were also training samples; `None` if the training data is unknown."""

    @property
    def engines(self) -> dict[str, EngineInfo]:
        """Those in use, by title: `NLU`, `ASR` or `Bot`."""
        roles = {"nlu": self.nlu, "asr": self.asr}
        return {self.spec.mode.engine_title(role): info for role, info in roles.items() if info}

    @property
    def skipped_rows(self) -> int:
        return len({(problem.path, problem.line) for problem in self.problems if problem.level == "error"})


@dataclass(frozen=True, slots=True)
class Training:
    """What the NLU model learned from, kept with the run so that triage needs no other file."""

    samples: tuple[Case, ...]
    listed: tuple[str, ...] = ()
    """The literals and values of its dictionaries, lookup tables and synonyms."""


@dataclass(frozen=True, slots=True)
class Activity:
    """What the process that writes a run is doing."""

    paused: bool = False
    asking: Mapping[int, Stage] = field(default_factory=dict)
    """The requests under way, by case position."""
    done: int = 0
    total: int = 0
    """How many cases this process set out to ask about, which is fewer than the run's when it resumes."""
    seconds: float = 0.0
    """Time spent asking, without pauses."""

    @property
    def rate(self) -> float | None:
        return self.done / self.seconds if self.done and self.seconds else None

    @property
    def seconds_left(self) -> float | None:
        return (self.total - self.done) / self.rate if self.rate else None
