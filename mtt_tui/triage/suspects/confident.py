"""Intents that the engine rejects with confidence, while the nearest examples side with the engine."""

from collections.abc import Iterator

from mtt_tui.model.cases import base_intent
from mtt_tui.text.display import counted, percent
from mtt_tui.triage.nearest import NEIGHBOURS, Nearest, Neighbour
from mtt_tui.triage.suspects.suspicion import Evidence, Finding, Suspicion, SuspicionKind

LEAST_CONFIDENCE = 0.5
LEAST_CASE = 1.2
LEAD_WEIGHT = 0.5
_MOST_PEERS = 3000


def confident_answers(evidence: Evidence, nearest: Nearest) -> Iterator[Finding]:
    disputed = [
        position
        for position, verdict in evidence.verdicts.items()
        if verdict.intent_right is False
        and (verdict.confidence is None or verdict.confidence >= LEAST_CONFIDENCE)
    ]
    if not disputed:
        return
    if evidence.samples:
        nearest.prepare(disputed)
        examples, noun = map(nearest.of, disputed), "nearest training sample"
    else:
        examples, noun = _nearest_rows(evidence, disputed), "nearest row"
    for position, neighbours in zip(disputed, examples, strict=True):
        verdict = evidence.verdicts[position]
        agreeing = _labelled(neighbours, verdict.intent)
        if not agreeing:
            continue
        lead = _weight(agreeing) - _weight(_labelled(neighbours, evidence.cases[position].intent))
        lead /= _weight(neighbours)
        confidence = LEAST_CONFIDENCE if verdict.confidence is None else min(verdict.confidence, 1)
        if lead > 0 and confidence + LEAD_WEIGHT * lead >= LEAST_CASE:
            sure = "" if verdict.confidence is None else f" ({percent(confidence)} sure)"
            reason = (
                f"The engine says {verdict.intent}{sure}, "
                f"like {len(agreeing)} of the {counted(len(neighbours), noun)}."
            )
            yield position, Suspicion(SuspicionKind.CONFIDENT, reason)


def _labelled(neighbours: list[Neighbour], intent: str | None) -> list[Neighbour]:
    return [
        n for n in neighbours if n.sample.intent and intent in (n.sample.intent, base_intent(n.sample.intent))
    ]


def _weight(neighbours: list[Neighbour]) -> float:
    return sum(neighbour.similarity**2 for neighbour in neighbours) or 1e-9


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
