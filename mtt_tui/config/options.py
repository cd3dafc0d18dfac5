"""What the user asked for, on the command line or in the app. `None` leaves the choice to the defaults."""

from dataclasses import dataclass, fields, replace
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
    config: Path | None = None
    rasa: Path | None = None
    rate_limit: float | None = None
    timeout: float | None = None
    retries: int | None = None
    ca_file: Path | None = None
    proxy: str | None = None
    adapt_speakers: bool | None = None
    use_asr_results: bool | None = None
    threshold: float | None = None
    reject_intent: str | None = None
    ignore_entities: tuple[str, ...] | None = None
    n_best: int | None = None

    def over(self, defaults: "RunOptions") -> "RunOptions":
        """These options, with `defaults` for what they leave open."""
        given = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}
        return replace(defaults, **given)
