"""A run's few root causes, from what was found for each failure."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from mtt_tui.diagnosis.asked import Positions
from mtt_tui.diagnosis.root_causes.finding import FORMAT, Evidence, Finding, is_outdated, stored
from mtt_tui.diagnosis.root_causes.kind import RootCauseKind
from mtt_tui.diagnosis.root_causes.kinds import KINDS, SuspectTruth
from mtt_tui.diagnosis.root_causes.robustness import robustness_facts
from mtt_tui.diagnosis.root_causes.search import finding_of, wrong_answers
from mtt_tui.diagnosis.suspects.suspicion import Suspicion, SuspicionKind
from mtt_tui.diagnosis.symptoms.wording import commonest
from mtt_tui.model.annotations import Json
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted

Suspects = Mapping[int, Sequence[Suspicion]]
_MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class RootCause:
    kind: type[RootCauseKind]
    evidence: Evidence
    sentence: str
    remedy: str
    findings: dict[int, Finding]
    """By position."""
    details: tuple[str, ...]

    @property
    def positions(self) -> Positions:
        return tuple(self.findings)


@dataclass(frozen=True, slots=True)
class Explanation:
    root_causes: list[RootCause]
    """The largest first."""
    unexplained: Positions
    not_probed: Positions
    probes: int
    is_outdated: bool = False

    @property
    def failures(self) -> int:
        return sum(len(each.findings) for each in self.root_causes) + len(self.unexplained + self.not_probed)

    @property
    def sample_note(self) -> str | None:
        if not self.not_probed:
            return None
        left = len(self.not_probed)
        return f"These rest on a sample: {left:,} of {counted(self.failures, 'failure')} were not probed."

    @property
    def caveats(self) -> list[str]:
        outdated = "An earlier mtt probed these, with weaker tests. `mtt explain` tests them again."
        return [*filter(None, [self.sample_note]), *([outdated] if self.is_outdated else [])]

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


def explanation_of(run: ScoredRun, suspects: Suspects | None = None) -> Explanation:
    """Of the cases that fail now, after any edits. Until they are probed, it has the plain root causes."""
    data = stored(run, "explanation")
    groups: defaultdict[tuple[str, Evidence], dict[int, Finding]] = defaultdict(dict)
    unexplained, not_probed = list[int](), list[int]()
    for position in wrong_answers(run):
        finding = root_cause_of(run, position, suspects or {})
        if finding and finding.kind:
            groups[finding.kind, finding.evidence][position] = finding
        else:
            (unexplained if finding or not data else not_probed).append(position)
    causes = [cause for key, findings in groups.items() for cause in _root_causes(run, *key, findings)]
    return Explanation(
        sorted(causes, key=lambda cause: (-len(cause.findings), cause.evidence != "proven", cause.sentence)),
        tuple(unexplained),
        tuple(not_probed),
        data["probes"] if data else 0,
        is_outdated(run),
    )


def root_cause_of(run: ScoredRun, position: int, suspects: Suspects) -> Finding | None:
    """A doubt about the row counts where nothing is proven. A typo also explains a label with no sample."""
    finding = finding_of(run, position)
    if finding and finding.kind and finding.kind not in KINDS:
        finding = Finding(None, passes_as=finding.passes_as)
    doubts = suspects.get(position, ())
    if doubts and finding and finding.kind and finding.evidence == "proven":
        doubts = [doubt for doubt in doubts if doubt.kind is SuspicionKind.TYPO]
    if doubts and run.wrong_answer(position):
        return SuspectTruth.among(run, position, doubts) or finding
    return finding


def _root_causes(
    run: ScoredRun, key: str, evidence: Evidence, findings: dict[int, Finding]
) -> Iterator[RootCause]:
    """One for each headline that recurs, and one for the rest of the kind."""
    kind, counts = KINDS[key], Counter(finding.headline for finding in findings.values())
    groups: defaultdict[str, dict[int, Finding]] = defaultdict(dict)
    for position, finding in findings.items():
        groups[finding.headline if counts[finding.headline] > 1 else ""][position] = finding
    for headline, own in groups.items():
        first = next(iter(own.values()))
        listed = (subject for each in own.values() for subject in dict.fromkeys(each.subjects) if subject)
        subjects = Counter({kind.shown(subject): count for subject, count in Counter(listed).items()})
        details = (f"{kind.heading}: {commonest(subjects)}",) if len(subjects) > 1 else ()
        if headline or (len(own) == 1 and first.headline):
            yield RootCause(kind, evidence, first.headline, first.remedy or kind.remedy, own, details)
        else:
            named = f": {commonest(subjects, _MOST_NAMED)}" if subjects else ""
            details = details if len(subjects) > _MOST_NAMED else ()
            yield RootCause(
                kind, evidence, kind.sentence_for(run, evidence) + named, kind.remedy, own, details
            )


def _cause_json(run: ScoredRun, cause: RootCause) -> dict[str, Json]:
    return {
        "kind": cause.kind.key,
        "evidence": cause.evidence,
        "sentence": cause.sentence,
        "remedy": cause.remedy,
        "count": len(cause.findings),
        "details": list(cause.details),
        "lines": [run.cases[position].line for position in cause.findings],
    }


def probe_facts(run: ScoredRun, position: int, said: Container[str] = ()) -> list[tuple[str, str]]:
    """For a case's detail, each behind its label, without what the detail has `said` elsewhere."""
    if (verdict := run.verdicts[position]) is None or verdict.is_pass:
        return robustness_facts(run, position)
    finding = root_cause_of(run, position, {})
    facts = [(finding.evidence, finding.reason), ("passes", finding.passes_as)] if finding else []
    new = [(label, text) for label, text in facts if text and text not in said]
    return new + robustness_facts(run, position)
