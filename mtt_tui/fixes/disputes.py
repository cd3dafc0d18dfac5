"""The training samples behind some failures, on each side of what is in dispute."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mtt_tui.diagnosis.markings import BARE, PART
from mtt_tui.diagnosis.root_causes.kinds import TrainingConflict, TriggerWord
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.diagnosis.root_causes.search import finding_of
from mtt_tui.diagnosis.symptoms.wording import quoted
from mtt_tui.formats.marking import MarkedRow
from mtt_tui.model.cases import Case, covers
from mtt_tui.text.spans import Span, overlap


class DisputedSample(NamedTuple):
    sample: Case
    side: str
    """Its intent; or, for words, the entity that it marks them as."""
    span: Span | None = None
    """Of the words at issue."""


@dataclass(slots=True)
class Topic:
    title: str
    sides: tuple[str, str]
    """The truth's, then the engine's."""
    of_marks: bool = False
    disputed: list[DisputedSample] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)


def topics_of(knowledge: Knowledge, positions: Iterable[int]) -> list[Topic]:
    """The one with the most failures first."""
    conflict, topics = TrainingConflict(knowledge), dict[tuple[str, ...], Topic]()
    for position in positions if knowledge.run.training else ():
        if position in knowledge.verdicts and (new := next(_topics(knowledge, conflict, position), None)):
            topic = topics.setdefault((new.title, *new.sides), replace(new, disputed=[]))
            have = {(id(each.sample), each.span) for each in topic.disputed}
            topic.disputed += [each for each in new.disputed if (id(each.sample), each.span) not in have]
            topic.positions.append(position)
    for topic in topics.values():
        topic.disputed.sort(key=lambda each: each.side != topic.sides[1])
    return sorted((each for each in topics.values() if each.disputed), key=lambda each: -len(each.positions))


def _topics(knowledge: Knowledge, conflict: TrainingConflict, position: int) -> Iterator[Topic]:
    run, samples, finding = knowledge.run, knowledge.samples, finding_of(knowledge.run, position)
    verdict = knowledge.verdicts[position]
    intents = run.cases[position].intent or "", verdict.intent or ""

    def side_of(sample: Case) -> str:
        return next((name for name in intents if covers(name, sample.intent or "")), sample.intent or "")

    if finding and finding.kind == TriggerWord.key:
        having = [
            DisputedSample(sample.case, side, (token.start, token.end))
            for sample in samples
            if (side := side_of(sample.case)) in intents
            and (token := next((t for t in sample.tokens if t.text == finding.subjects[0]), None))
        ]
        if having:
            yield Topic(f"Samples with {quoted(finding.subjects[0])}", intents, disputed=having)
    for phrase, marks, uses in conflict.disputes(position):
        disputed = [DisputedSample(samples[use.sample].case, use.mark, use.span) for use in uses]
        yield Topic(f"How training marks {quoted(' '.join(phrase))}", marks, True, disputed)
    near = [DisputedSample(each.sample, side_of(each.sample)) for each in knowledge.nearest.of(position)]
    yield Topic("The nearest samples", intents, disputed=near)


def marked_as(sample: Case, span: Span, mark: str, truth: Iterable[Case], language: str) -> Case:
    """With those words as that entity, or as none. An entity that holds them at an edge shrinks or grows."""
    draft, text = MarkedRow(sample, list(truth), language), sample.text
    for entity, own in reversed(list(zip(draft.entities, draft.spans, strict=True))):
        if own and overlap(own, span):
            if own[0] < span[0] and span[1] < own[1]:
                return sample
            draft.remove(draft.entities.index(entity))
            start, end = (own[0], span[0]) if own[0] < span[0] else (span[1], own[1])
            if words := text[start:end].strip():
                start = text.index(words, start)
                draft.add(entity.label, (start, start + len(words)))
    if mark == BARE:
        return draft.case
    start, end = span
    if mark.startswith(PART):
        mark, end = mark.removeprefix(PART), start + len(re.split("['’]", text[start:end])[0])
    for entity, own in zip(draft.entities, draft.spans, strict=True):
        if own and entity.name == mark and not text[min(end, own[1]) : max(start, own[0])].strip():
            start, end = min(start, own[0]), max(end, own[1])
    draft.add(mark, (start, end))
    return draft.case
