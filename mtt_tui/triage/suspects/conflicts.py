"""Texts that are all but the same, with different intents."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from mtt_tui.model.cases import base_intent
from mtt_tui.text.words import Words
from mtt_tui.triage.suspects.suspicion import Evidence, Finding, SuspicionKind, other_intent

# Any other word may be the one that matters: "on" and "off", "don't".
_FILLERS = frozenset({"a", "an", "the", "my", "please", "kindly", "just", "um", "uh", "er", "bitte", "svp"})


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
        if twin >= len(evidence.cases) and row in verdicts and verdicts[row].intent_right:
            continue  # Training uses another name, which the adjudication map equates, or is itself wrong.
        reason = (
            f'"{evidence.rows[twin].text}" is labelled {rival} {evidence.place(twin, row)}, not {intent}.'
        )
        yield row, other_intent(SuspicionKind.CONFLICT, reason, evidence.rows[row], rival)


def _nested(one: str, other: str) -> bool:
    """`faq` does not contradict `faq/pets`."""
    return base_intent(one) == other or base_intent(other) == one
