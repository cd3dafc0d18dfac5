"""From a run to its ranked symptoms. Each fault belongs to one, so that none is counted twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import exp, lgamma

from mtt_tui.diagnosis.asked import asked
from mtt_tui.diagnosis.symptoms.faults import FaultFinder
from mtt_tui.diagnosis.symptoms.wording import (
    WORDINGS,
    Cause,
    Fault,
    Pattern,
    details,
    sentence,
)
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rules import utterances_of
from mtt_tui.text.display import percent

# The chance of naming any speaker at all in a run where none is worse.
SIGNIFICANCE = 0.05
Groups = dict[Pattern, list[Fault]]

# A narrower symptom needs this share of its parent's faults; a mere pair of cases needs half.
RECURRING_SHARE = 0.15
# Two entities are swapped when the rarer direction has this share of their confusions.
SWAPPED_SHARE = 0.2
HUB_LEAST_CASES = 5
HUB_LEAST_PARTNERS = 3
# A hub has this many times the confusions of the average intent.
HUB_EXCESS = 2
# A pair of intents with this many times the cases of a hub's average pair is a cause of its own.
PAIR_EXCESS = 4


def find_symptoms(run: ScoredRun, root_causes: Sequence[Cause] = ()) -> list[Cause]:
    """Every failure with no root cause has one or more, all of which must be fixed for it to pass."""
    verdicts = {position: verdict for position, verdict in asked(run) if not verdict.unscored}
    explained = {position for cause in root_causes for position in cause.positions}
    failures = [at for at, verdict in verdicts.items() if not verdict.is_pass and at not in explained]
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
    ranked = [*causes, *speaker_symptoms(run, verdicts, [*root_causes, *causes])]
    return sorted(ranked, key=lambda cause: (-cause.fixes, -len(cause.positions), cause.sentence))


def speaker_symptoms(
    run: ScoredRun, verdicts: Mapping[int, Verdict], others: Sequence[Cause]
) -> Iterator[Cause]:
    """A speaker is named only if still worse without the one symptom that has most of their failures."""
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


def _cause(speaker: str, positions: list[int], cases: int, usual_rate: float) -> Cause:
    details = (
        f"{percent(len(positions) / cases)} of their cases fail, and {percent(usual_rate)} of the rest",
        "The gain is the failures beyond that rate; these cases are also in other causes",
    )
    excess = round(len(positions) - usual_rate * cases)
    text = sentence(Pattern("speaker", (speaker,)))
    return Cause("speaker", text, WORDINGS["speaker"].advice, tuple(positions), excess, details)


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


def group_faults(faults: list[Fault], intent_count: int) -> Groups:
    groups = _narrowed(faults)
    _join_swaps(groups)
    _join_hubs(groups, intent_count)
    return groups


def _narrowed(faults: list[Fault]) -> Groups:
    cases: dict[Pattern | None, set[int]] = defaultdict(set)
    for fault in faults:
        cases[fault.symptom].add(fault.position)
        cases[fault.narrower].add(fault.position)
    groups: Groups = defaultdict(list)
    for fault in faults:
        narrower = fault.narrower
        if narrower and _recurs(narrower, len(cases[narrower]), len(cases[fault.symptom])):
            groups[narrower].append(fault)
        else:
            groups[fault.symptom].append(fault)
    return groups


def _recurs(symptom: Pattern, count: int, parent_count: int) -> bool:
    # A word or a sentence goes wrong wherever it stands, so its share of the wider symptom says nothing.
    if symptom.kind in ("misheard", "misread_turn"):
        return count > 1
    return count > 1 and count >= parent_count * (0.5 if count == 2 else RECURRING_SHARE)


def _join_swaps(groups: Groups) -> None:
    for symptom in [each for each in groups if each.kind == "entity_confused"]:
        reverse = Pattern(symptom.kind, symptom.subjects[::-1])
        if symptom < reverse and reverse in groups:
            sizes = len(groups[symptom]), len(groups[reverse])
            if min(sizes) >= SWAPPED_SHARE * sum(sizes):
                groups[Pattern("entities_swapped", symptom.subjects)] = [
                    fault._replace(note="{} taken for {}".format(*each.subjects))
                    for each in (symptom, reverse)
                    for fault in groups.pop(each)
                ]


def _join_hubs(groups: Groups, intent_count: int) -> None:
    """Many small confusions around one intent are one symptom. The largest hub takes its pairs first."""
    sizes = {
        s: len({f.position for f in faults}) for s, faults in groups.items() if s.kind == "intent_confused"
    }
    hubs: dict[Pattern, Counter[Pattern]] = defaultdict(Counter)
    for pair, size in sizes.items():
        hubs[Pattern("intent_scatters", pair.subjects[:1])][pair] = size
        hubs[Pattern("intent_swallows", pair.subjects[1:])][pair] = size
    total = sum(sizes.values())
    for hub in sorted(hubs, key=lambda hub: (-_without_outliers(hubs[hub]).total(), hub)):
        pairs = _without_outliers(Counter({pair: n for pair, n in hubs[hub].items() if pair in groups}))
        average = (total - hubs[hub].total()) / max(intent_count - 1, 1)
        if len(pairs) >= HUB_LEAST_PARTNERS and pairs.total() >= max(HUB_LEAST_CASES, HUB_EXCESS * average):
            partner = int(hub.kind == "intent_scatters")
            groups[hub] = [
                fault if fault.note else fault._replace(example=pair.subjects[partner])
                for pair in pairs
                for fault in groups.pop(pair)
            ]


def _without_outliers(pairs: Counter[Pattern]) -> Counter[Pattern]:
    """The pairs less those that dwarf the rest."""
    ranked, rest, start = pairs.most_common(), pairs.total(), 0
    for index, (_, size) in enumerate(ranked[: len(ranked) // 2]):
        rest -= size
        if size >= PAIR_EXCESS * rest / (len(ranked) - index - 1):
            start = index + 1
    return Counter(dict(ranked[start:]))
