"""What a truth file expects."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from mtt_tui.model.annotations import Annotation

if TYPE_CHECKING:
    from mtt_tui.model.stories import Story


TRANSCRIBED = "pred_text"
"""The column that holds what a recogniser heard earlier, and the kind of ASR engine that stands for it."""
RECORDED = "recorded"
"""The kind of NLU engine that stands for the answers in the truth file."""
REVIEW = "mtt_review"
ACCEPTABLE = "acceptable_intents"
PROPOSED, CONFIRMED, CORRECTED, UNSEEN = REVIEW_STATES = "proposed", "confirmed", "corrected", "unseen"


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
    deleted: bool = False
    """By an edit. It stays in its run, unscored, and leaves its file at the next save."""
    columns: tuple[tuple[str, str], ...] = ()
    """The other cells of its row that are filled, each behind its column's name."""

    def cell(self, column: str) -> str:
        for name, cell in self.columns:
            if name == column:
                return cell
        return ""

    @property
    def review(self) -> str:
        """In a drafted file: `PROPOSED` with the engines' confidence, then another of `REVIEW_STATES`."""
        return self.cell(REVIEW)

    @property
    def is_proposed(self) -> bool:
        """Whether its words and labels are an engine's, which no person has confirmed."""
        return bool(self.columns and (review := self.cell(REVIEW)) and review.lower().startswith(PROPOSED))

    @property
    def is_unseen(self) -> bool:
        """Whether it was labelled along with its topic, without a look. It may be learned, but not scored."""
        return bool(self.columns) and self.cell(REVIEW).lower() == UNSEEN

    @property
    def is_unchecked(self) -> bool:
        return bool(self.columns) and (self.is_proposed or self.is_unseen)

    def with_cell(self, column: str, cell: str) -> "Case":
        return replace(self, columns=tuple((dict(self.columns) | {column: cell}).items()))

    def reviewed(self, state: str) -> "Case":
        return self.with_cell(REVIEW, state)

    @property
    def also_right(self) -> tuple[str, ...]:
        """The intents that it accepts besides its own."""
        cell = self.cell(ACCEPTABLE) if self.columns else ""
        return tuple(each for each in intents_in(cell) if each != self.intent) if cell else ()

    @property
    def expected_intents(self) -> str:
        return " or ".join((self.intent, *self.also_right)) if self.intent else ""

    def accepting(self, intents: Iterable[str]) -> "Case":
        """With these as its other right intents."""
        cells = dict(self.columns) | {ACCEPTABLE: "|".join(intents)}
        return replace(self, columns=tuple(each for each in cells.items() if each != (ACCEPTABLE, "")))

    @property
    def short_place(self) -> str:
        """Its line, as `file:line` where several files were read as one."""
        return f"{self.source}:{self.line}" if self.source else str(self.line)

    @property
    def key(self) -> str:
        """Identifies the case across runs and edits, so it leaves out the labels and the line."""
        parts = "\0".join((self.text, self.audio, self.speaker, str(self.occurrence)))
        return hashlib.blake2b(parts.encode("utf-8", "surrogatepass"), digest_size=10).hexdigest()


@lru_cache(maxsize=1 << 12)
def intents_in(cell: str) -> tuple[str, ...]:
    """The names in `a|b`, `a; b`, `a, b` or `["a", "b"]`."""
    names = re.split("[|;]" if re.search("[|;]", cell) else ",", cell.strip().strip("[]"))
    return tuple(dict.fromkeys(filter(None, (name.strip(" \t\n\"'“”") for name in names))))


def base_intent(intent: str) -> str:
    """`faq` for the retrieval intent `faq/pets`."""
    return intent.partition("/")[0]


def covers(name: str, intent: str) -> bool:
    """`faq` covers `faq/pets`, which `faq/bags` does not."""
    return name in (intent, base_intent(intent))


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
