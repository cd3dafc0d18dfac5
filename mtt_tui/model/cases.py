"""What a truth file expects."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mtt_tui.model.stories import Story

Json = Any
"""A string, number, boolean, list or dict as `json` reads it. `None` means "not stated"."""

OPERATORS = frozenset({"AND", "OR", "NOT"})
"""Mix writes these as entities whose children are the entities that they join or negate."""


def entity_label(name: str, group: str | None, role: str | None) -> str:
    """An entity's full name, in Rasa's order: `city.origin`."""
    return name if group is None and role is None else ".".join(part for part in (name, group, role) if part)


@dataclass(frozen=True, slots=True)
class Annotation:
    """One expected entity mention: either a plain `value`, or any of the three facets."""

    name: str
    value: Json = None
    """Compared with the engine's canonical value, else its structure, else its literal. `""` accepts any."""
    literal: str | None = None
    canonical: Json = None
    formatted_literal: str | None = None
    start: int | None = None
    """Offsets into `Case.text`, where the file marks the words. A truth TSV does not."""
    end: int | None = None
    role: str | None = None
    group: str | None = None
    chain: str | None = None
    """The whole path where `name` is only its leading part: `eArrivalCity:eCity` for `eArrivalCity`."""

    @property
    def label(self) -> str:
        return entity_label(self.name, self.group, self.role)


@dataclass(frozen=True, slots=True)
class Case:
    """One utterance with its labels, as a test case or as a training sample."""

    text: str
    intent: str | None = None
    """In full (`faq/pets`). `None` leaves the intent unscored."""
    entities: tuple[Annotation, ...] | None = None
    """`()` expects no entity; `None` leaves entities unscored."""
    speaker: str = ""
    audio: str = ""
    """The clip's name as the truth file writes it."""
    line: int = 0
    source: str = ""
    """The file that `line` refers to, where several files were read as one."""
    occurrence: int = 0
    """How many earlier cases have the same text, audio and speaker."""
    excluded: bool = False
    story: "Story | None" = None
    """Set where the case is a whole conversation. `text` is then its name."""

    @property
    def key(self) -> str:
        """Identifies the case across runs and edits, so it leaves out the labels and the line."""
        parts = "\0".join((self.text, self.audio, self.speaker, str(self.occurrence)))
        return hashlib.blake2b(parts.encode("utf-8", "surrogatepass"), digest_size=10).hexdigest()


def base_intent(intent: str) -> str:
    """`faq` for the retrieval intent `faq/pets`."""
    return intent.partition("/")[0]


def numbered(cases: Iterable[Case]) -> tuple[Case, ...]:
    """The cases with `occurrence` set, which makes their keys distinct."""
    seen: Counter[tuple[str, str, str]] = Counter()
    result = []
    for case in cases:
        identity = (case.text, case.audio, case.speaker)
        count = seen[identity]
        seen[identity] = count + 1
        result.append(case if case.occurrence == count else replace(case, occurrence=count))
    return tuple(result)
