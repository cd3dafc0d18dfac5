"""A run's few root causes, from what was found for each failure."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

from mtt_tui.diagnosis.asked import Positions
from mtt_tui.diagnosis.root_causes.finding import FORMAT, Evidence, Finding, finding_of, stored
from mtt_tui.diagnosis.root_causes.kinds import KINDS, RootCauseKind
from mtt_tui.diagnosis.root_causes.robustness import robustness_facts
from mtt_tui.diagnosis.root_causes.search import wrong_answers
from mtt_tui.diagnosis.symptoms.wording import commonest
from mtt_tui.model.annotations import Json
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted


@dataclass(frozen=True, slots=True)
class RootCause:
    kind: type[RootCauseKind]
    evidence: Evidence
    sentence: str
    findings: dict[int, Finding]
    """By position."""
    details: tuple[str, ...]

    @property
    def positions(self) -> Positions:
        return tuple(self.findings)

    def among(self, positions: Iterable[int]) -> "RootCause":
        return replace(self, findings={at: self.findings[at] for at in positions if at in self.findings})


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
    # A kind that only a later mtt knows counts as not probed.
    found |= {at: None for at, each in found.items() if each and each.kind and each.kind not in KINDS}
    groups: defaultdict[tuple[str, Evidence], dict[int, Finding]] = defaultdict(dict)
    for position, finding in found.items():
        if finding and finding.kind:
            groups[finding.kind, finding.evidence][position] = finding
    causes = [_root_cause(run, *key, findings) for key, findings in groups.items()]
    return Explanation(
        sorted(causes, key=lambda cause: (cause.evidence != "proven", -len(cause.findings), cause.kind.key)),
        tuple(position for position, finding in found.items() if finding and not finding.kind),
        tuple(position for position, finding in found.items() if not finding),
        data["probes"],
    )


def _root_cause(run: ScoredRun, key: str, evidence: Evidence, findings: dict[int, Finding]) -> RootCause:
    kind = KINDS[key]
    subjects = Counter(
        kind.shown(subject)
        for finding in findings.values()
        for subject in dict.fromkeys(finding.subjects)
        if subject
    )
    details = (f"{kind.heading}: {commonest(subjects)}",) if subjects else ()
    return RootCause(kind, evidence, kind.sentence_for(run, evidence), findings, details)


def _cause_json(run: ScoredRun, cause: RootCause) -> dict[str, Json]:
    return {
        "kind": cause.kind.key,
        "evidence": cause.evidence,
        "sentence": cause.sentence,
        "remedy": cause.kind.remedy,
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
