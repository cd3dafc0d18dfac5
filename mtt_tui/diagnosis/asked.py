"""The cases that the triage views count."""

from collections.abc import Iterator
from functools import partial

from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import Kind, Verdict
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


def with_places(run: ScoredRun, position: int) -> Case:
    """The case as a training sample: with offsets on the entities whose words can be found."""
    hint = partial(_matched_words, run, position)
    return with_offsets(run.cases[position], run.rules.language, hint, run.rules.value_text)


def _matched_words(run: ScoredRun, position: int, annotation: Annotation) -> str:
    """Where the truth gives only a value, the words in which the engine found that value."""
    verdict = run.verdicts[position]
    for pair in verdict.entities if verdict else ():
        if pair.expected is annotation and pair.got and pair.kind in (Kind.MATCH, Kind.WRONG_ENTITY):
            return pair.got.literal
    return ""
