"""A change to what the engines learn from: samples, dictionaries, a vocabulary or a training config."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Entry
from mtt_tui.runs import codec

SampleChange = tuple[Case, Case]
"""A sample as it is and as it will be. A new one was `deleted`, and one that goes will be."""


class Config(NamedTuple):
    file: str
    """Where it was read, or what to call it."""
    text: str


@dataclass(frozen=True, slots=True)
class Lesson:
    title: str
    added: tuple[Case, ...] = ()
    changed: tuple[SampleChange, ...] = ()
    entries: tuple[Entry, ...] = ()
    words: tuple[str, ...] = ()
    """For the recogniser's vocabulary."""
    config: Config | None = None
    origins: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """Where a rule made a sample or an entry: by its text, the positions of the cases that led to it."""
    aimed_at: tuple[int, ...] = ()
    """The cases that were picked or looked at, unless mtt made up its sentences."""

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.entries or self.words or self.config)

    @property
    def rows(self) -> list[SampleChange]:
        return [*self.changed, *((replace(case, deleted=True), case) for case in self.added)]

    @property
    def is_made_by_rule(self) -> bool:
        """Only then is it known what it would have been without some of the cases."""
        texts = [*(new.text for _, new in self.rows), *(entry.literal for entry in self.entries)]
        return all(text in self.origins for text in texts)

    def made_from(self, positions: Container[int]) -> "Lesson":
        """What those cases alone would have led to."""
        kept = {text for text, origins in self.origins.items() if any(at in positions for at in origins)}
        return replace(
            self,
            added=tuple(case for case in self.added if case.text in kept),
            changed=tuple(change for change in self.changed if change[1].text in kept),
            entries=tuple(entry for entry in self.entries if entry.literal in kept),
        )

    def as_stored(self) -> dict[str, Json]:
        more = {name: getattr(self, name) for name in ("entries", "words", "config", "origins", "aimed_at")}
        stored = {"title": self.title, "added": self.added, "changed": self.changed}
        return stored | {name: value for name, value in more.items() if value}

    @classmethod
    def read(cls, stored: Json) -> Self:
        return cls(
            stored["title"],
            tuple(codec.case_from(dict(case)) for case in stored["added"]),
            tuple((codec.case_from(dict(old)), codec.case_from(dict(new))) for old, new in stored["changed"]),
            tuple(Entry(*entry) for entry in stored.get("entries", ())),
            tuple(stored.get("words", ())),
            Config(*stored["config"]) if "config" in stored else None,
            {text: tuple(origins) for text, origins in stored.get("origins", {}).items()},
            tuple(stored.get("aimed_at", ())),
        )


def merged(lessons: Iterable[Lesson]) -> Lesson:
    """Of two changes to one sample, the later holds."""
    each, origins = list(lessons), dict[str, tuple[int, ...]]()
    changed = {repr(old): (old, new) for lesson in each for old, new in lesson.changed}
    added = {(case.text, case.intent): case for lesson in each for case in lesson.added}
    for lesson in each:
        origins |= {text: origins.get(text, ()) + own for text, own in lesson.origins.items()}
    return Lesson(
        "; ".join(lesson.title for lesson in each),
        tuple(added.values()),
        tuple((old, new) for old, new in changed.values() if old != new),
        tuple(dict.fromkeys(entry for lesson in each for entry in lesson.entries)),
        tuple(dict.fromkeys(word for lesson in each for word in lesson.words)),
        next((lesson.config for lesson in reversed(each) if lesson.config), None),
        origins,
        tuple(at for lesson in each for at in lesson.aimed_at),
    )
