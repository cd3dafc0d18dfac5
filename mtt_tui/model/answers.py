"""What engines answer."""

from dataclasses import dataclass, field
from enum import StrEnum

from mtt_tui.model.cases import Json, entity_label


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


@dataclass(frozen=True, slots=True)
class NoAnswer:
    """An engine was asked and gave nothing usable."""

    reason: str


Answer = Prediction | Transcript | NoAnswer


class Stage(StrEnum):
    ASR = "asr"
    NLU = "nlu"
    NLU_ON_TEXT = "nlu_on_text"
    """NLU on the true transcription, asked beside NLU on what was heard to tell which engine failed."""


@dataclass(frozen=True, slots=True)
class Answers:
    """Everything that is known about one case, by `Stage`. `None` has not been asked."""

    asr: Transcript | NoAnswer | None = None
    nlu: Prediction | NoAnswer | None = None
    nlu_on_text: Prediction | NoAnswer | None = None

    def plus(self, stage: Stage, answer: Answer) -> "Answers":
        """These answers with one more. A new ASR answer outdates what NLU made of the old one."""
        if stage is Stage.ASR:
            assert not isinstance(answer, Prediction)
            return Answers(answer)
        assert not isinstance(answer, Transcript)
        if stage is Stage.NLU:
            return Answers(self.asr, answer, self.nlu_on_text)
        return Answers(self.asr, self.nlu, answer)


class Mode(StrEnum):
    NLU = "nlu"
    ASR_NLU = "asr+nlu"
    ASR = "asr"

    @property
    def uses_asr(self) -> bool:
        return self is not Mode.NLU

    @property
    def uses_nlu(self) -> bool:
        return self is not Mode.ASR

    @property
    def title_text(self) -> str:
        return {Mode.NLU: "NLU only", Mode.ASR_NLU: "ASR+NLU", Mode.ASR: "ASR only"}[self]
