"""A run's few root causes, from what was found for each failure."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from mtt_tui.model.cases import Json
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted
from mtt_tui.triage.asked import Positions
from mtt_tui.triage.causes.wording import commonest, quoted
from mtt_tui.triage.roots.finding import FORMAT, Evidence, Finding, Root, finding_of, stored
from mtt_tui.triage.roots.robustness import robustness_facts
from mtt_tui.triage.roots.search import wrong_answers


class Wording(NamedTuple):
    sentence: str
    remedy: str
    heading: str
    """Of its subjects."""


WORDINGS = {
    Root.UNSEEN_VALUE: Wording(
        "Entity values that training never saw", "Teach the values in training sentences.", "Entities"
    ),
    Root.TRIGGER_WORD: Wording(
        "One word pulls to another intent",
        "Check the samples that tie it to that intent, and add samples that have it under the right one.",
        "Words",
    ),
    Root.SURFACE_FORM: Wording(
        "Case, punctuation or the spelling of numbers trips it",
        "Normalise the text before NLU, or train on both writings.",
        "They pass",
    ),
    Root.FRAGILE: Wording(
        "Near a boundary: most harmless changes put it right",
        "Add samples like these, or reject weak answers with a threshold.",
        "Of",
    ),
    Root.MISHEARD: Wording(
        "ASR mishears words that matter", "Add the words to the recogniser's vocabulary.", "Speakers"
    ),
    Root.AUDIO: Wording("The recording is at fault", "Listen to the clips, and replace them.", "They are"),
    Root.TRAINING_CONFLICT: Wording(
        "Training labels the same words another way",
        "Look at the samples on both sides, and settle on one way.",
        "In dispute",
    ),
    Root.MISSING_WORDING: Wording(
        "Wording that the intent's samples lack", "Add samples in these words.", "Intents"
    ),
    Root.SUSPECT_TRUTH: Wording("The truth is probably wrong", "Review the rows.", "Rules"),
}
_WITHOUT_TRAINING = "Entity values that the engine does not know"
_BESIDE_OTHERS = "Unseen entity values, beside another fault"


@dataclass(frozen=True, slots=True)
class RootCause:
    kind: Root
    evidence: Evidence
    sentence: str
    remedy: str
    findings: dict[int, Finding]
    """By position."""
    details: tuple[str, ...]

    @property
    def positions(self) -> Positions:
        return tuple(self.findings)

    def among(self, positions: Iterable[int]) -> "RootCause":
        return replace(self, findings={at: self.findings[at] for at in positions if at in self.findings})


class Row(NamedTuple):
    sentence: str
    evidence: str
    positions: Positions
    cause: RootCause | None = None


@dataclass(frozen=True, slots=True)
class Explanation:
    root_causes: list[RootCause]
    """The proven first, and the largest first among them."""
    unexplained: Positions
    not_probed: Positions
    probes: int

    @property
    def failures(self) -> int:
        return sum(len(each.findings) for each in self.root_causes) + len(self.unexplained + self.not_probed)

    @property
    def rows(self) -> list[Row]:
        """Every failure is in exactly one."""
        rest = (Row("Not explained", "", self.unexplained), Row("Not probed", "", self.not_probed))
        causes = (Row(each.sentence, each.evidence, each.positions, each) for each in self.root_causes)
        return [*causes, *(row for row in rest if row.positions)]

    @property
    def sample_note(self) -> str | None:
        if not self.not_probed:
            return None
        probed = self.failures - len(self.not_probed)
        return f"These rest on a sample: {probed:,} of {counted(self.failures, 'failure')} were probed."

    def as_json(self, run: ScoredRun) -> dict[str, Json]:
        return {
            "format": FORMAT,
            "failures": self.failures,
            "unexplained": len(self.unexplained + self.not_probed),
            "not_probed": len(self.not_probed),
            "probes": self.probes,
            "sample": self.sample_note,
            "root_causes": [_cause_json(run, cause) for cause in self.root_causes],
        }


def explanation_of(run: ScoredRun) -> Explanation | None:
    """`None` until the run has been explained. It covers the cases that fail now, after any edits."""
    if not (data := stored(run, "explanation")):
        return None
    found = {position: finding_of(run, position) for position in wrong_answers(run)}
    groups: defaultdict[tuple[Root, Evidence], dict[int, Finding]] = defaultdict(dict)
    for position, finding in found.items():
        if finding and finding.kind:
            groups[finding.kind, finding.evidence][position] = finding
    causes = [_root_cause(run, *key, findings) for key, findings in groups.items()]
    return Explanation(
        sorted(causes, key=lambda cause: (cause.evidence != "proven", -len(cause.findings), cause.kind)),
        tuple(position for position, finding in found.items() if finding and not finding.kind),
        tuple(position for position, finding in found.items() if not finding),
        data["probes"],
    )


def _root_cause(run: ScoredRun, kind: Root, evidence: Evidence, findings: dict[int, Finding]) -> RootCause:
    sentence, remedy, heading = WORDINGS[kind]
    if kind is Root.UNSEEN_VALUE:
        sentence = _BESIDE_OTHERS if evidence == "likely" else sentence if run.training else _WITHOUT_TRAINING
    are_words = kind in (Root.TRIGGER_WORD, Root.TRAINING_CONFLICT)
    subjects = Counter(
        quoted(subject) if are_words and " / " not in subject else subject
        for finding in findings.values()
        for subject in dict.fromkeys(finding.subjects)
        if subject
    )
    details = (f"{heading}: {commonest(subjects)}",) if subjects else ()
    return RootCause(kind, evidence, sentence, remedy, findings, details)


def _cause_json(run: ScoredRun, cause: RootCause) -> dict[str, Json]:
    return {
        "kind": cause.kind.value,
        "evidence": cause.evidence,
        "sentence": cause.sentence,
        "remedy": cause.remedy,
        "count": len(cause.findings),
        "details": list(cause.details),
        "lines": [run.cases[position].line for position in cause.findings],
    }


def probe_facts(run: ScoredRun, position: int, said: Container[str] = ()) -> list[tuple[str, str]]:
    """For a case's detail, each behind its label, without what the detail has `said` elsewhere."""
    finding = finding_of(run, position)
    facts = [(finding.evidence, finding.reason), ("passes", finding.passes_as)] if finding else []
    new = [(label, text) for label, text in facts if text and text not in said]
    return new + robustness_facts(run, position)
