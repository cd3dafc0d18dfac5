"""What the user asked for, on the command line or in the app. `None` leaves the choice to the defaults."""

from dataclasses import dataclass
from pathlib import Path

from mtt_tui.model.answers import Mode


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
