"""From a run to its ranked causes, with the speakers who fail more often than chance explains."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from math import exp, lgamma

from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rules import utterances_of
from mtt_tui.text.display import percent
from mtt_tui.triage.asked import asked
from mtt_tui.triage.causes.faults import FALLBACK_INTENTS, FaultFinder
from mtt_tui.triage.causes.grouping import group_faults
from mtt_tui.triage.causes.model import Pattern, Symptom
from mtt_tui.triage.causes.wording import CATCH_ALL_ADVICE, WORDINGS, details, sentence

# The chance of naming any speaker at all in a run where none is worse.
SIGNIFICANCE = 0.05


def find_symptoms(run: ScoredRun, among: Container[int] | None = None) -> list[Symptom]:
    """Every failure is in at least one. A case with two faults is in two, and among the fixes of neither.

    `among` narrows it to those failures.
    """
    verdicts = {position: verdict for position, verdict in asked(run) if not verdict.unscored}
    failures = [position for position, verdict in verdicts.items() if not verdict.is_pass]
    failures = failures if among is None else [position for position in failures if position in among]
    if not failures:
        return []
    finder = FaultFinder(run, verdicts)
    faults = [fault for position in failures for fault in finder.faults(position)]
    groups = group_faults(faults, len({case.intent for case in utterances_of(run.cases)}))
    positions = {symptom: sorted({fault.position for fault in own}) for symptom, own in groups.items()}
    causes_of_case = Counter(position for own in positions.values() for position in own)
    narrowed = {f.symptom for symptom, own in groups.items() for f in own if f.narrower == symptom}
    causes = [
        Symptom(
            symptom.kind,
            sentence(symptom, remainder=symptom in narrowed),
            _advice(run, symptom),
            tuple(own),
            sum(causes_of_case[position] == 1 for position in own),
            details(symptom, groups[symptom]),
        )
        for symptom, own in positions.items()
    ]
    ranked = [*causes, *(speaker_causes(run, verdicts, causes) if among is None else ())]
    return sorted(ranked, key=lambda cause: (-cause.fixes, -len(cause.positions), cause.sentence))


def _advice(run: ScoredRun, symptom: Pattern) -> str:
    name = symptom.subjects[0] if symptom.subjects else ""
    if symptom.kind in CATCH_ALL_ADVICE and name in {*FALLBACK_INTENTS, run.rules.options.reject_intent}:
        return CATCH_ALL_ADVICE[symptom.kind]
    return WORDINGS[symptom.kind].advice


def speaker_causes(
    run: ScoredRun, verdicts: Mapping[int, Verdict], others: Sequence[Symptom]
) -> Iterator[Symptom]:
    """A speaker is named only if still worse without the one cause that has most of their failures."""
    spoken = Counter(run.cases[position].speaker for position in verdicts)
    if len(spoken) < 2:
        return
    failures: dict[str, list[int]] = defaultdict(list)
    for position, verdict in verdicts.items():
        if not verdict.is_pass:
            failures[run.cases[position].speaker].append(position)
    all_failed, level = sum(map(len, failures.values())), SIGNIFICANCE / len(spoken)
    for speaker, positions in failures.items():
        failed, cases = len(positions), spoken[speaker]
        if not speaker or chance_of_excess(failed, cases, all_failed, len(verdicts)) >= level:
            continue
        own = set(positions)
        main = max((cause.positions for cause in others), key=lambda each: len(own.intersection(each)))
        shared = len(own.intersection(main))
        rest = (failed - shared, cases - shared, all_failed - len(main), len(verdicts) - len(main))
        if chance_of_excess(*rest) < SIGNIFICANCE:
            yield _cause(speaker, positions, cases, (all_failed - failed) / (len(verdicts) - cases))


def _cause(speaker: str, positions: list[int], cases: int, usual_rate: float) -> Symptom:
    details = (
        f"{percent(len(positions) / cases)} of their cases fail, and {percent(usual_rate)} of the rest",
        "The gain is the failures beyond that rate; these cases are also in other causes",
    )
    excess = round(len(positions) - usual_rate * cases)
    text = sentence(Pattern("speaker", (speaker,)))
    return Symptom("speaker", text, WORDINGS["speaker"].advice, tuple(positions), excess, details)


def chance_of_excess(failed: int, cases: int, all_failed: int, all_cases: int) -> float:
    """Fisher's exact test, one-sided; 1 for cases that are no worse. SciPy takes a second to import."""
    if failed * all_cases <= all_failed * cases:
        return 1.0
    ways = _log_choose(all_cases, cases)
    return sum(
        exp(_log_choose(all_failed, count) + _log_choose(all_cases - all_failed, cases - count) - ways)
        for count in range(failed, min(cases, all_failed) + 1)
    )


def _log_choose(whole: int, part: int) -> float:
    return lgamma(whole + 1) - lgamma(part + 1) - lgamma(whole - part + 1)
