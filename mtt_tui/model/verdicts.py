"""What scoring makes of a case and its answers."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple

from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import Entity
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Outcome, Status

Blame = Literal["asr", "nlu", "dialogue", "action"]


class Kind(StrEnum):
    MATCH = "match"
    WRONG_ENTITY = "wrong_entity"
    WRONG_SPAN = "wrong_span"
    WRONG_VALUE = "wrong_value"
    MISSING = "missing"
    EXTRA = "extra"
    UNSCORED = "unscored"
    """Found and shown, but counted nowhere."""

    @cached_property
    def is_error(self) -> bool:
        return self not in (Kind.MATCH, Kind.UNSCORED)


@dataclass(frozen=True, slots=True)
class FieldDiff:
    """One field of a structure, or one facet, as expected and as found. `None` stands for an absent one."""

    path: str
    expected: Json
    got: Json
    equal: bool


@dataclass(frozen=True, slots=True)
class EntityVerdict:
    kind: Kind
    name: str
    """The expected label; for an entity that nobody expected, `got_name`."""
    expected: Annotation | None = None
    got: Entity | None = None
    got_name: str | None = None
    """The found entity's label as the truth file would write it: `eArrivalCity` for `eArrivalCity:eCity`."""


@dataclass(frozen=True, slots=True)
class WordErrors:
    """Edit counts over `length` reference tokens: words, or characters for CER."""

    length: int
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    characters: bool = False

    @property
    def total(self) -> int:
        return self.substitutions + self.deletions + self.insertions


class Rejection(NamedTuple):
    """The engine's own answer, where it was under the confidence threshold."""

    intent: str | None
    confidence: float
    threshold: float


@dataclass(slots=True, unsafe_hash=True)
class Verdict:
    """Never changed once it is made. It is not frozen, since a frozen one takes much longer to make."""

    status: Status
    intent: str | None = None
    """The intent that was judged: the reject intent, if there is a `rejection`."""
    confidence: float | None = None
    intent_right: bool | None = None
    """`None` where the intent is unscored or unanswered."""
    entities: tuple[EntityVerdict, ...] = ()
    words: WordErrors | None = None
    """`None` without an ASR answer."""
    asr_fallback: bool = False
    blame: Blame | None = None
    error: str | None = None
    """Why an engine gave no answer: set for `server_failed`, and for a fallback after an ASR error."""
    mode: Mode = Mode.NLU
    asr_error: bool = False
    """ASR was asked and gave no answer. Hearing nothing is an answer."""
    intent_classes: tuple[str, str | None] | None = None
    """The row and column of the confusion matrix: both intents after the adjudication map, the found one
    cut to `faq` where the truth does not say `faq/pets`. `None` where `intent_right` is."""
    rejection: Rejection | None = None
    rank: int = 1
    """Which of the engine's readings was judged, counted from 1. Above 1 only with n-best scoring."""
    steps: "tuple[StepVerdict, ...]" = ()
    """For a story: one for each step that was scored, in order."""
    unscored: bool = False
    """The row checks nothing, so no answer could be wrong."""
    invented_intent: bool = False
    """The intent is a name that neither the engine was offered nor the truth has, and so no class."""
    is_rejected: bool = False
    """The answer has no intent, is under the threshold, or is the engine's own fallback."""
    is_out_of_scope: bool = False
    """The row expects the reject intent."""
    why: str = ""
    """What went wrong at a running bot's first wrong turn."""
    unchecked: tuple[tuple[int, str], ...] = ()
    """What could not be checked on a running bot: the index of each such step, or -1, and the reason."""
    outcome: Outcome = field(init=False)
    is_pass: bool = field(init=False)

    def __post_init__(self) -> None:
        self.outcome = self._outcome()
        self.is_pass = self.outcome is Outcome.PASSED

    @property
    def counted_classes(self) -> tuple[str, str | None] | None:
        """`intent_classes` for precision and F1."""
        classes = self.intent_classes
        return (classes[0], None) if classes and self.invented_intent else classes

    def _outcome(self) -> Outcome:
        if self.unscored:
            return Outcome.UNSCORED
        if self.status is Status.SERVER_FAILED:
            return Outcome.UNANSWERED
        if self.asr_fallback:
            return Outcome.ASR_FALLBACK
        return Outcome.PASSED if self.status is Status.PASSED else Outcome.FAILED

    @property
    def is_answered(self) -> bool:
        """Whether every engine answered, rightly or not."""
        return self.status is not Status.SERVER_FAILED and not self.asr_error

    @property
    def passed_on_fallback(self) -> bool:
        return self.status is Status.PASSED and self.outcome is Outcome.ASR_FALLBACK

    @property
    def first_wrong_step(self) -> "StepVerdict | None":
        return next((step for step in self.steps if not step.right), None) if self.steps else None

    @property
    def utterances(self) -> "tuple[Verdict, ...]":
        """The verdicts that hold intents and entities: a story's interpreted turns, else this one."""
        if not self.mode.uses_bot:
            return (self,)
        return tuple(step.nlu for step in self.steps if step.nlu)

    @property
    def unchecked_reasons(self) -> list[str]:
        return list(dict.fromkeys(reason for _, reason in self.unchecked))

    @property
    def actions(self) -> "tuple[StepVerdict, ...]":
        return tuple(step for step in self.steps if step.kind in ("action", "response"))

    @property
    def passed_with_warnings(self) -> bool:
        return bool(self.steps) and self.status is Status.PASSED and any(step.warned for step in self.steps)

    @property
    def passed_without_response(self) -> bool:
        """Whether it passed with `utter_faq` for `utter_faq/bags`, which Rasa fails."""
        return self.status is Status.PASSED and any(step.got != step.expected for step in self.actions)


@dataclass(frozen=True, slots=True)
class StepVerdict:
    index: int
    """Into `Story.steps`."""
    turn: int
    """How many user turns have begun, this one included."""
    kind: Literal["action", "response", "nlu", "check", "turn"]
    """`response`: the right retrieval action with another response. A running bot has the last two."""
    right: bool
    expected: str | None
    """The action, or the intent."""
    got: str | None
    nlu: Verdict | None = None
    """For a user turn: its intent and entities, judged as any utterance's."""
    warned: bool = False
    """The bot found the user's intent unlikely, and `got` is its second answer."""
