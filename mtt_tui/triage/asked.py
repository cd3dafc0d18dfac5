"""The cases that the triage views count."""

from collections.abc import Iterator

from mtt_tui.model.verdicts import Status, Verdict
from mtt_tui.runs.scored import ScoredRun

Positions = tuple[int, ...]
"""Case positions, sorted, each once."""


def asked(run: ScoredRun) -> Iterator[tuple[int, Verdict]]:
    """Each asked case's position and verdict, from a copy, since a live run changes meanwhile."""
    for position, verdict in enumerate(list(run.verdicts)):
        if verdict is not None and not run.is_unasked(position):
            yield position, verdict


def rated(run: ScoredRun) -> Iterator[tuple[int, Verdict]]:
    """The cases behind the intent and entity rates: answered, and not after an ASR fallback."""
    for position, verdict in asked(run):
        if verdict.status is not Status.SERVER_FAILED and not verdict.asr_fallback:
            yield position, verdict


def is_clean_pass(verdict: Verdict) -> bool:
    return verdict.status is Status.PASSED and not verdict.asr_fallback


def rate(part: float, whole: float) -> float | None:
    return part / whole if whole else None
