"""A change to the training data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from mtt_tui.model.cases import Case

SampleChange = tuple[Case, Case]
"""A sample as it is and as it will be. A new one was `deleted`, and one that goes will be."""


@dataclass(frozen=True, slots=True)
class Lesson:
    title: str
    added: tuple[Case, ...] = ()
    changed: tuple[SampleChange, ...] = ()

    @property
    def rows(self) -> list[SampleChange]:
        return [*self.changed, *((replace(case, deleted=True), case) for case in self.added)]


def merged(lessons: Iterable[Lesson]) -> Lesson:
    """Of two changes to one sample, the later holds."""
    each = list(lessons)
    changed = {repr(old): (old, new) for lesson in each for old, new in lesson.changed}
    added = {(case.text, case.intent): case for lesson in each for case in lesson.added}
    rows = tuple((old, new) for old, new in changed.values() if old != new)
    return Lesson("; ".join(lesson.title for lesson in each), tuple(added.values()), rows)
