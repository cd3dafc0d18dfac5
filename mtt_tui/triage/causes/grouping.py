"""Choosing the one cause that each fault belongs to, so that no two causes tell the same story."""

from collections import Counter, defaultdict

from mtt_tui.triage.causes.model import Fault, Pattern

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
    # A word is misheard wherever it stands, so its share of one entity's faults says nothing.
    if symptom.kind == "misheard":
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
    """Many small confusions around one intent are one cause. The largest hub takes its pairs first."""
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
