"""Intents that the engine rejects with confidence, while the nearest examples side with the engine."""

import math
from collections.abc import Iterator

from mtt_tui.model.cases import base_intent
from mtt_tui.model.verdicts import Verdict
from mtt_tui.text.display import counted
from mtt_tui.triage.nearest import NEIGHBOURS, Nearest, Neighbour
from mtt_tui.triage.suspects.suspicion import Evidence, Finding, Suspicion, SuspicionKind

_UNSURE_SHARE = 0.145
"""This share of an engine's right answers is too unsure. Engines differ too much for one fixed confidence."""
_FEWEST_RIGHT_ANSWERS = 20
_LOWEST_BAR, _DEFAULT_BAR, _HIGHEST_BAR = 0.5, 0.9, 0.99
_CLEAR_MAJORITY = 0.7
_MOST_PEERS = 3000
# Between these error rates an engine goes from strong to weak, and the other two pairs go with it.
_ERROR_RATES = (0.14, 0.30)
_UNSURE_SHARES = (_UNSURE_SHARE, 0.75)
_MAJORITIES = (0.5, _CLEAR_MAJORITY)


def confident_answers(evidence: Evidence, nearest: Nearest) -> Iterator[Finding]:
    weakness = _weakness(evidence)
    bar = _confidence_bar(evidence)
    least = max(bar, _confidence_at(evidence, _between(_UNSURE_SHARES, weakness))) if weakness else bar
    disputed = [
        position
        for position, verdict in evidence.verdicts.items()
        if verdict.intent_right is False and (verdict.confidence is None or verdict.confidence >= least)
    ]
    if not disputed:
        return
    examples: Iterator[list[Neighbour]]
    if evidence.samples:
        nearest.prepare(disputed)
        examples, noun = map(nearest.of, disputed), "nearest training sample"
    else:
        examples, noun = _nearest_rows(evidence, disputed), "nearest row"
    for position, neighbours in zip(disputed, examples, strict=True):
        verdict = evidence.verdicts[position]
        backing = _labelled(neighbours, verdict.intent)
        if weakness is not None and (
            len(backing) < 2 or _share(neighbours, verdict.intent) < _between(_MAJORITIES, weakness)
        ):
            continue
        if _outweighs(verdict, evidence.cases[position].intent, neighbours, bar):
            sure = "" if verdict.confidence is None else f" (confidence {verdict.confidence:.2f})"
            agreeing = f"{len(backing)} of the {counted(len(neighbours), noun)}"
            reason = f"The engine says {verdict.intent}{sure}, like {agreeing}."
            yield position, Suspicion(SuspicionKind.CONFIDENT, reason)


def _weakness(evidence: Evidence) -> float | None:
    """From 0 to 1; `None` for a strong engine. The more it gets wrong, the less its dissent means."""
    scored = [v.intent_right for v in evidence.verdicts.values() if v.intent_right is not None]
    if sum(scored) < _FEWEST_RIGHT_ANSWERS:
        return 0.0
    strong, weak = _ERROR_RATES
    error_rate = 1 - sum(scored) / len(scored)
    return min((error_rate - strong) / (weak - strong), 1) if error_rate > strong else None


def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + share * (ends[1] - ends[0])


def _confidence_bar(evidence: Evidence) -> float:
    return min(max(_confidence_at(evidence, _UNSURE_SHARE), _LOWEST_BAR), _HIGHEST_BAR)


def _confidence_at(evidence: Evidence, share: float) -> float:
    """That which this share of the right answers falls short of."""
    right = sorted(v.confidence for v in evidence.verdicts.values() if v.intent_right and v.confidence)
    return right[int(len(right) * share)] if len(right) >= _FEWEST_RIGHT_ANSWERS else _DEFAULT_BAR


def _outweighs(verdict: Verdict, label: str | None, neighbours: list[Neighbour], bar: float) -> bool:
    """The more of the neighbours back the label, the surer the engine must be."""
    for_engine, for_label = _share(neighbours, verdict.intent), _share(neighbours, label)
    if verdict.confidence is None:
        return for_engine >= _CLEAR_MAJORITY
    if not for_engine or for_label >= _CLEAR_MAJORITY:
        return False
    least_odds = bar / (1 - bar) * math.exp(for_label)
    return verdict.confidence >= least_odds / (1 + least_odds)


def _labelled(neighbours: list[Neighbour], intent: str | None) -> list[Neighbour]:
    return [
        n for n in neighbours if n.sample.intent and intent in (n.sample.intent, base_intent(n.sample.intent))
    ]


def _share(neighbours: list[Neighbour], intent: str | None) -> float:
    """Nearer neighbours count for more."""
    weight = sum(neighbour.similarity**2 for neighbour in _labelled(neighbours, intent))
    return weight and weight / sum(neighbour.similarity**2 for neighbour in neighbours)


def _nearest_rows(evidence: Evidence, positions: list[int]) -> Iterator[list[Neighbour]]:
    """Without training data, other rows are the examples: an even spread of them, in a large file."""
    from mtt_tui.triage.text_index import TextIndex

    labelled = [case for case in evidence.cases if case.intent]
    peers = labelled[:: 1 + len(labelled) // _MOST_PEERS]
    texts = [evidence.cases[position].text for position in positions]
    matches = TextIndex([peer.text for peer in peers]).search(texts, NEIGHBOURS + 1)
    for position, found in zip(positions, matches, strict=True):
        own = evidence.cases[position]
        yield [Neighbour(peers[i], similarity) for i, similarity in found if peers[i] is not own][:NEIGHBOURS]
