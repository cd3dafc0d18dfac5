"""From a run to its ranked causes."""

from collections import Counter

from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rules import utterances_of
from mtt_tui.triage.asked import asked
from mtt_tui.triage.causes.faults import FaultFinder
from mtt_tui.triage.causes.grouping import group_faults
from mtt_tui.triage.causes.model import Cause
from mtt_tui.triage.causes.speakers import speaker_causes
from mtt_tui.triage.causes.wording import WORDINGS, details, sentence


def find_causes(run: ScoredRun) -> list[Cause]:
    """Every failure is in at least one. A case with two faults is in two, and among the fixes of neither."""
    verdicts = dict(asked(run))
    failures = [position for position, verdict in verdicts.items() if not verdict.is_pass]
    if not failures:
        return []
    finder = FaultFinder(run, verdicts)
    faults = [fault for position in failures for fault in finder.faults(position)]
    groups = group_faults(faults, len({case.intent for case in utterances_of(run.cases)}))
    positions = {symptom: sorted({fault.position for fault in own}) for symptom, own in groups.items()}
    causes_of_case = Counter(position for own in positions.values() for position in own)
    narrowed = {f.symptom for symptom, own in groups.items() for f in own if f.narrower == symptom}
    causes = [
        Cause(
            symptom.kind,
            sentence(symptom, remainder=symptom in narrowed),
            WORDINGS[symptom.kind].advice,
            tuple(own),
            sum(causes_of_case[position] == 1 for position in own),
            details(symptom, groups[symptom]),
        )
        for symptom, own in positions.items()
    ]
    ranked = [*causes, *speaker_causes(run, verdicts, causes)]
    return sorted(ranked, key=lambda cause: (-cause.fixes, -len(cause.positions), cause.sentence))
