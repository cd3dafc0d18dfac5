"""Suspect intents: those that the engine and the nearest rows reject, and twin texts that disagree."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mtt_tui.diagnosis.nearest import NEIGHBOURS, Nearest, Neighbour
from mtt_tui.diagnosis.suspects.suspicion import (
    FEWEST_RIGHT_ANSWERS,
    Evidence,
    Finding,
    SuspicionKind,
    other_intent,
)
from mtt_tui.model.cases import base_intent
from mtt_tui.model.verdicts import Verdict
from mtt_tui.text.display import counted
from mtt_tui.text.words import Words

_UNSURE_SHARE = 0.145
"""This share of an engine's right answers is too unsure. Engines differ too much for one fixed confidence."""
_LOWEST_BAR, _DEFAULT_BAR, _HIGHEST_BAR = 0.5, 0.9, 0.99
_CLEAR_MAJORITY = 0.7
_MOST_PEERS = 3000
_WEAKEST_UNSURE_SHARE = 0.6
_MAJORITY = 0.5
# Any other word may be the one that matters: "on" and "off", "don't".
_FILLERS = frozenset({"a", "an", "the", "my", "please", "kindly", "just", "um", "uh", "er", "bitte", "svp"})


def confident_answers(evidence: Evidence, nearest: Nearest) -> Iterator[Finding]:
    bar = least = _confidence_bar(evidence)
    if weakness := evidence.weakness:
        unsure = _UNSURE_SHARE + weakness * (_WEAKEST_UNSURE_SHARE - _UNSURE_SHARE)
        least = max(bar, _confidence_at(evidence, unsure))
    disputed = [
        position
        for position, verdict in evidence.verdicts.items()
        if verdict.intent_right is False
        and (verdict.confidence is None or verdict.confidence >= least)
        and evidence.engine_can_judge(verdict)
    ]
    if weakness and disputed:
        # The file's own rows are a second opinion, which a small training set cannot give.
        rows = zip(disputed, _nearest_rows(evidence, disputed), strict=True)
        disputed = [at for at, peers in rows if not _labelled(peers, evidence.cases[at].intent)]
    if not disputed:
        return
    examples: Iterator[list[Neighbour]]
    if evidence.samples:
        nearest.prepare(disputed)
        examples, noun = map(nearest.of, disputed), "nearest training sample"
    else:
        examples, noun = _nearest_rows(evidence, disputed), "nearest row"
    wary = weakness or sum(bool(v.intent_right) for v in evidence.verdicts.values()) < FEWEST_RIGHT_ANSWERS
    for position, neighbours in zip(disputed, examples, strict=True):
        verdict = evidence.verdicts[position]
        backing = len(_labelled(neighbours, verdict.intent))
        if wary and (backing < 2 or _share(neighbours, verdict.intent) < _MAJORITY):
            continue
        if _outweighs(verdict, evidence.cases[position].intent, neighbours, bar):
            sure = "" if verdict.confidence is None else f" (confidence {verdict.confidence:.2f})"
            agreeing = f"{backing} of the {counted(len(neighbours), noun)}"
            reason = f"The engine says {verdict.intent}{sure}, like {agreeing}."
            doubt = other_intent(SuspicionKind.CONFIDENT, reason, evidence.cases[position], verdict.intent)
            # An engine is often sure and wrong where its samples are mixed.
            yield position, replace(doubt, is_hint=backing < len(neighbours))


def _confidence_bar(evidence: Evidence) -> float:
    return min(max(_confidence_at(evidence, _UNSURE_SHARE), _LOWEST_BAR), _HIGHEST_BAR)


def _confidence_at(evidence: Evidence, share: float) -> float:
    """The confidence below which this share of the right answers lie."""
    right = sorted(v.confidence for v in evidence.verdicts.values() if v.intent_right and v.confidence)
    return right[int(len(right) * share)] if len(right) >= FEWEST_RIGHT_ANSWERS else _DEFAULT_BAR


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
    from mtt_tui.text.text_index import TextIndex

    labelled = [case for case in evidence.cases if case.intent]
    peers = labelled[:: 1 + len(labelled) // _MOST_PEERS]
    texts = [evidence.cases[position].text for position in positions]
    matches = TextIndex([peer.text for peer in peers]).search(texts, NEIGHBOURS + 1)
    for position, found in zip(positions, matches, strict=True):
        own = evidence.cases[position]
        yield [Neighbour(peers[i], similarity) for i, similarity in found if peers[i] is not own][:NEIGHBOURS]


def conflicts(evidence: Evidence) -> Iterator[Finding]:
    groups: defaultdict[Words, list[int]] = defaultdict(list)
    for row, (case, words) in enumerate(zip(evidence.rows, evidence.words, strict=True)):
        if case.intent and words:
            groups[tuple([word for word in words if word not in _FILLERS]) or words].append(row)
    for rows in groups.values():
        if len(rows) > 1 and rows[0] < len(evidence.cases):
            yield from _culprits(evidence, rows)


def _culprits(evidence: Evidence, rows: list[int]) -> Iterator[Finding]:
    """The rows that are outvoted. The engine breaks a tie; failing that, both sides are flagged."""
    intents = {row: evidence.rows[row].intent or "" for row in rows}
    votes = Counter(intents.values())
    if len(votes) == 1:
        return
    verdicts = {row: evidence.verdicts[row] for row in rows if row in evidence.verdicts}
    answered = {verdict.intent for verdict in verdicts.values()}
    strength = {intent: (count, intent in answered) for intent, count in votes.items()}
    leaders = sorted(votes, key=strength.__getitem__, reverse=True)[:2]
    first_row = {intent: row for row, intent in reversed(intents.items())}
    for row, intent in intents.items():
        rival = leaders[intent == leaders[0]]
        if row >= len(evidence.cases) or strength[rival] < strength[intent] or _nested(intent, rival):
            continue
        twin = first_row[rival]
        if rival in evidence.rows[row].also_right or intent in evidence.rows[twin].also_right:
            continue
        if twin >= len(evidence.cases) and row in verdicts and verdicts[row].intent_right:
            continue  # Training uses another name, which the adjudication map equates, or is itself wrong.
        reason = (
            f'"{evidence.rows[twin].text}" is labelled {rival} {evidence.place(twin, row)}, not {intent}.'
        )
        yield row, other_intent(SuspicionKind.CONFLICT, reason, evidence.rows[row], rival)


def _nested(one: str, other: str) -> bool:
    """`faq` does not contradict `faq/pets`."""
    return base_intent(one) == other or base_intent(other) == one
