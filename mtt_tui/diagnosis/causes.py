"""One list of why a run's cases fail: its root causes, and the symptoms of the failures that have none."""

from dataclasses import dataclass

from mtt_tui.diagnosis.root_causes.explanation import Explanation, RootCause, Suspects, explanation_of
from mtt_tui.diagnosis.symptoms.ranking import find_symptoms
from mtt_tui.diagnosis.symptoms.wording import Cause
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun


@dataclass(frozen=True, slots=True)
class Diagnosis:
    explanation: Explanation
    causes: list[Cause]
    """The largest first, but those last whose cases are all marked as known."""
    roots: dict[str, RootCause]
    """By sentence, for the causes that are root causes."""


def diagnose(run: ScoredRun, suspects: Suspects) -> Diagnosis:
    explanation = explanation_of(run, suspects)
    roots = [_as_cause(run, root) for root in explanation.root_causes]
    causes = sorted(
        [*roots, *find_symptoms(run, roots)],
        key=lambda cause: (run.known.keys() >= set(cause.positions), -len(cause.positions), -cause.fixes),
    )
    return Diagnosis(explanation, causes, {root.sentence: root for root in explanation.root_causes})


def _as_cause(run: ScoredRun, root: RootCause) -> Cause:
    fixes = sum(
        bool(finding.passes_as and root.evidence == "proven") or _has_one_fault(run.verdicts[position])
        for position, finding in root.findings.items()
    )
    return Cause(
        root.kind.key, root.sentence, root.remedy, root.positions, fixes, root.details, root.evidence
    )


def _has_one_fault(verdict: Verdict | None) -> bool:
    if verdict is None:
        return False
    if verdict.steps:
        wrong = [step for step in verdict.steps if not step.right]
        return len(wrong) == 1 and _has_one_fault(wrong[0].nlu)
    return (verdict.intent_right is False) + sum(each.kind.is_error for each in verdict.entities) == 1
