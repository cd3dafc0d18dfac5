"""The cases that the triage views count."""

from collections.abc import Iterator

from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun

Positions = tuple[int, ...]
"""Case positions, sorted, each once."""


def asked(run: ScoredRun) -> Iterator[tuple[int, Verdict]]:
    """Each asked case's position and verdict, from a copy, since a live run changes meanwhile."""
    for position, verdict in enumerate(list(run.verdicts)):
        if verdict is not None and not run.is_unasked(position):
            yield position, verdict


def rated(run: ScoredRun) -> Iterator[tuple[int, Verdict]]:
    """The utterances behind the intent and entity rates: answered, and not after an ASR fallback.

    A story's position comes once for each turn that was interpreted.
    """
    for position, verdict in asked(run):
        if verdict.status is not Status.SERVER_FAILED and not verdict.asr_fallback:
            for utterance in verdict.utterances:
                yield position, utterance


def require_utterances(run: ScoredRun) -> None:
    """For whatever rewrites or exports rows of a truth file."""
    if not run.rules.mode.is_editable:
        raise InputError("Stories are edited in their file. Change it there, then run again.")
