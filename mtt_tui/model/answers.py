"""What engines answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from mtt_tui.model.annotations import Json, entity_label
from mtt_tui.model.stories import Button


class Usage(NamedTuple):
    """What one request took. An engine gives the tokens, if it knows them; the runner adds the rest."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    cost: float | None = None
    at_once: int = 1
    """How many requests were under way with it, which a server may have queued."""
    cached_tokens: int | None = None
    """Of the input tokens, those that the server had cached. They decide the cost, and are not stored."""


@dataclass(frozen=True, slots=True)
class Entity:
    """One entity mention that an engine found."""

    name: str
    """The whole chain, outermost first: `eArrivalCity:eCity`."""
    literal: str = ""
    value: Json = None
    """The canonical value, or else the structure as a nested dict. `None` or `""` if there is neither."""
    start: int | None = None
    """Offsets into `Prediction.text`."""
    end: int | None = None
    formatted_literal: str | None = None
    role: str | None = None
    group: str | None = None
    confidence: float | None = None
    extractor: str | None = None
    invented: bool = False
    """Whether the engine quoted words that are not in the text. Such an entity is never right."""

    @property
    def label(self) -> str:
        return entity_label(self.name, self.group, self.role)


@dataclass(frozen=True, slots=True)
class Reading:
    """One entry of an n-best list."""

    intent: str
    confidence: float | None = None
    entities: tuple[Entity, ...] | None = None
    """`None` where the engine finds entities once for all its readings."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """An NLU engine's answer."""

    text: str
    """The text that the offsets refer to."""
    intent: str | None
    """What the engine's users would get, in full: `faq/pets`, `nlu_fallback`."""
    confidence: float | None = None
    entities: tuple[Entity, ...] = ()
    ranking: tuple[Reading, ...] = ()
    """Best first, the winner included."""
    tokens: tuple[tuple[int, int], ...] | None = None
    responses: tuple[tuple[str, Reading], ...] = ()
    """Each response selector's name, with the full retrieval intent that it chose."""
    warnings: tuple[str, ...] = ()
    raw: Json = field(default=None, compare=False)
    """The answer as the engine sent it. The store keeps it apart, and reads it back only on request."""
    usage: Usage | None = field(default=None, compare=False)
    invented_intent: bool = False
    """Whether a language model answered with a name that it was not offered."""


class TimedWord(NamedTuple):
    text: str
    start: float
    """In seconds from the start of the clip."""
    end: float


@dataclass(frozen=True, slots=True)
class Transcript:
    """An ASR engine's answer. An empty `text` means that it heard nothing."""

    text: str
    confidence: float | None = None
    alternatives: tuple[str, ...] = ()
    handoff: str | None = None
    """The result in the vendor's own form, for an NLU engine of that vendor to take instead of `text`."""
    warnings: tuple[str, ...] = ()
    raw: Json = field(default=None, compare=False)
    words: tuple[TimedWord, ...] = ()
    """Where the engine gives times."""
    flaw: str | None = None
    """What was wrong with the recording itself. The runner sets it, not the engine."""
    usage: Usage | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class NoAnswer:
    """An engine was asked and gave nothing usable."""

    reason: str
    usage: Usage | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class ActionChoice:
    """A dialogue engine's next action."""

    action: str
    confidence: float | None = None
    policy: str | None = None
    ranking: tuple[Reading, ...] = ()
    """The likeliest few actions, best first, each in `Reading.intent`."""
    usage: Usage | None = field(default=None, compare=False)


ActionFault = Literal["crashed", "unreachable", "no_endpoint", "empty", "empty_or_unreachable"]


@dataclass(frozen=True, slots=True)
class BotEvent:
    """One thing that a running bot did."""

    kind: Literal["reply", "action", "slot"]
    name: str | None = None
    """Of the response, the action or the slot."""
    text: str = ""
    buttons: tuple[Button, ...] = ()
    value: Json = None
    fault: ActionFault | None = None
    """An action that is `empty` left no trace, which is all that a client sees of a crash."""


@dataclass(frozen=True, slots=True)
class StepAnswer:
    """What the bot did at one step of a story, or in answer to one message."""

    index: int
    """Into `Story.steps`."""
    nlu: Prediction | None = None
    """For a user turn whose text was interpreted."""
    choice: ActionChoice | None = None
    """For an action."""
    slots: Mapping[str, Json] = field(default_factory=dict)
    """The slots that were set when it was asked."""
    active_loop: str | None = None
    after: str | None = None
    """What the bot tried first, where it was asked twice: `action_unlikely_intent`, or a form."""
    events: tuple[BotEvent, ...] = ()
    is_tracked: bool = False
    """Whether `events` are from the bot's tracker. If not, they are only its replies, without names."""
    passes_as: str | None = None
    """For a wrong turn: a runner-up intent with which the bot would do what was expected."""
    meant: str | None = None
    """For a wrong turn: the bot's response that has the expected words."""
    usage: Usage | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Replay:
    """A bot's answers along one story: one for each step that was put to it."""

    steps: tuple[StepAnswer, ...]
    warnings: tuple[str, ...] = ()
    raw: Json = field(default=None, compare=False)
    not_applied: tuple[str, ...] = ()
    """What a case asks for, and the running bot could not be given."""


Answer = Prediction | Transcript | Replay | NoAnswer


class Stage(StrEnum):
    ASR = "asr"
    NLU = "nlu"
    NLU_ON_TEXT = "nlu_on_text"
    """NLU on the true transcription, asked beside NLU on what was heard to tell which engine failed."""
    ACTION = "action"


@dataclass(frozen=True, slots=True)
class Answers:
    """Everything that is known about one case, by `Stage`. `None` has not been asked."""

    asr: Transcript | NoAnswer | None = None
    nlu: Prediction | NoAnswer | None = None
    nlu_on_text: Prediction | NoAnswer | None = None
    action: Replay | NoAnswer | None = None

    def plus(self, stage: Stage, answer: Answer) -> "Answers":
        """These answers with one more. A new ASR answer outdates what NLU made of the old one."""
        if stage is Stage.ACTION:
            assert isinstance(answer, Replay | NoAnswer)
            return Answers(action=answer)
        assert not isinstance(answer, Replay)
        if stage is Stage.ASR:
            assert not isinstance(answer, Prediction)
            return Answers(answer)
        assert not isinstance(answer, Transcript)
        if stage is Stage.NLU:
            return Answers(self.asr, answer, self.nlu_on_text)
        return Answers(self.asr, self.nlu, answer)
