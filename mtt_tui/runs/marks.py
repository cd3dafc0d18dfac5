"""Failures that are marked as known, as a run stores them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mtt_tui.model.answers import Answers, Transcript
from mtt_tui.model.modes import Mode
from mtt_tui.model.rejecting import DEFAULT_REJECT_INTENT
from mtt_tui.model.verdicts import EntityVerdict, Kind, StepVerdict, Verdict
from mtt_tui.runs.store import RunStore
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import found_value, found_words


class KnownMark(NamedTuple):
    answer: str
    """The `wrong_answer` that was marked."""
    note: str


@dataclass(frozen=True, slots=True)
class StoredMarks:
    marks: Mapping[int, KnownMark] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    """What could not be read of the known file."""


def save_marks(store: RunStore, stored: StoredMarks) -> None:
    store.save("known", {"marks": {**stored.marks}, "warnings": stored.warnings})


def load_marks(store: RunStore) -> StoredMarks:
    data = store.load("known")
    if not data:
        return StoredMarks()
    return StoredMarks(
        {int(at): KnownMark(*mark) for at, mark in data["marks"].items()}, tuple(data["warnings"])
    )


def wrong_answer(verdict: Verdict, answers: Answers, rules: Rules) -> str:
    """A readable fingerprint of a failure. Confidences and the parts that were right are left out."""
    if verdict.mode is Mode.ASR and isinstance(answers.asr, Transcript):
        return f"heard {' '.join(rules.text(answers.asr.text).split()) or 'nothing'}"
    if verdict.steps:
        return "; ".join(f"turn {step.turn} {_wrong_step(step)}" for step in verdict.steps if not step.right)
    if verdict.rejection and not rules.options.reject_intent:
        # So that a mark outlives a change in which of the data's labels is taken for the reject intent.
        verdict = replace(verdict, intent=rules.intent_name(DEFAULT_REJECT_INTENT))
    return _wrong_labels(verdict)


def _wrong_step(step: StepVerdict) -> str:
    return _wrong_labels(step.nlu) if step.nlu else f"{step.got} for {step.expected}"


def _wrong_labels(verdict: Verdict) -> str:
    intent = [f"intent {verdict.intent or '(none)'}"] if verdict.intent_right is False else []
    return "; ".join(intent + sorted(_wrong_entity(each) for each in verdict.entities if each.kind.is_error))


def _wrong_entity(verdict: EntityVerdict) -> str:
    got = verdict.got
    if got is None:
        return f"missing {verdict.name}"
    # The value of "tomorrow" changes daily, so a value counts only where it is the fault.
    found = found_value(got) if verdict.kind is Kind.WRONG_VALUE else found_words(got) or got.value
    return f"{verdict.kind.value} {got.label}={json.dumps(found, ensure_ascii=False, sort_keys=True)}"
