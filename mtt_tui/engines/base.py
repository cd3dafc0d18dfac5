"""What an engine must offer. Ours and outsiders' are found the same way, by entry point."""

import asyncio
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import dataclass
from typing import ClassVar, Self, TypeVar

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.settings import Setting, read_settings
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import ActionChoice, BotEvent, Prediction, Reading, StepAnswer, Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Bot, Dataset
from mtt_tui.model.stories import Domain, Step, UserTurn

T = TypeVar("T")
Progress = Callable[[str, float | None], None]
"""Takes what is going on ("Training the intent model") and the share done, if known. Safe from any thread."""


def no_progress(activity: str, done: float | None) -> None:
    """The `Progress` of a caller that shows none."""


@dataclass(frozen=True, slots=True)
class EngineContext:
    """What an engine may know of a run. The expected answers are not part of it."""

    language: str | None = None
    training: Dataset | None = None
    """Training data, without its excluded samples."""
    progress: Progress = no_progress
    bot: Bot | None = None
    """What a dialogue engine may learn from."""
    taught: Collection[str] = ()
    """While a fix is tried: the texts of the samples that it adds or changes."""
    vocabulary: Sequence[str] = ()
    """The words and phrases that a recogniser should expect."""


@dataclass(frozen=True, slots=True)
class EngineInfo:
    """How results name an engine. It is stored with the run, so it must hold no secret."""

    label: str
    """One line that names the engine and its model: `built-in baseline, from project.trsx`."""
    model: str | None = None
    """Changes whenever the model does, as far as the engine can tell."""
    version: str | None = None
    notes: tuple[str, ...] = ()
    """What a reader of the results should know about this engine's set-up."""

    @property
    def full_name(self) -> str:
        return f"{self.label} ({self.model})" if self.model else self.label


@dataclass(frozen=True, slots=True)
class Limits:
    """How hard the runner may press an engine, unless the user says otherwise."""

    concurrency: int = 1
    rate_limit: float | None = None
    timeout: float | None = None
    """Seconds for one request; for ASR, on top of the clip's length."""
    retries: int = 6
    retry_sleep: float = 0.1


REMOTE_LIMITS = Limits(concurrency=4, timeout=20)


@dataclass(frozen=True, slots=True)
class Abilities:
    """What an engine can do and needs, known before it starts. Code asks this, and not an engine's name."""

    reads_training: bool = False
    """Whether it makes any use of `context.training`."""
    learns: bool = False
    """Whether entering trains it on `context.training` or `context.bot`, so that it cannot start without."""
    is_prompted: bool = False
    """Whether it is a chat model, which is shown samples with each request, and may vary its answers."""
    runs_here: bool = False
    """Whether it asks no server and runs no code that its settings name. Its requests then cost nothing."""
    answers: bool = True
    """False for answers that were recorded earlier, where nothing can be asked."""
    takes_vocabulary: bool = False
    """Whether it makes use of `context.vocabulary`."""
    takes_trsx: bool = False
    """Whether new samples reach its model as a TRSX, and not as Rasa's YAML."""
    thresholds: str = "mtt only scores with it: have the bot itself reject answers under {reject}."
    """What to tell a person who has chosen them, with places for `{reject}` and `{confirm}`."""
    after_teaching: str = ""
    """What to tell a person who has saved changes to its training data."""


class Engine(ABC):
    """An async context manager. Entering loads or connects, and sets `info`; leaving releases everything.

    Raise `InputError` for a bad set-up, `EngineUnusable` when no request can succeed, and `EngineError`
    or one of its kinds when one request fails. Slow work belongs in a thread, off the event loop.
    """

    info: EngineInfo
    limits = Limits()
    SUMMARY: ClassVar[str] = ""
    """One line for the app's list of engines."""
    SETTINGS: ClassVar[tuple[Setting, ...]] = ()
    """Beside `COMMON_SETTINGS`, which every engine takes."""
    TARGET: ClassVar[str | None] = None
    """The setting that `--nlu-engine NAME=TARGET` fills."""
    ABILITIES: ClassVar[Abilities] = Abilities()
    NO_TRAINING: ClassVar[str] = "The NLU engine has no training data. Give it some with --train FILE."
    """The error for an engine that `learns`, where a run has nothing to learn from."""

    @classmethod
    def abilities(cls, spec: EngineSpec) -> Abilities:
        """Override it where they depend on the set-up."""
        return cls.ABILITIES

    @classmethod
    def describe(cls, spec: EngineSpec) -> str:
        """A few words that need no connection."""
        origin = f"(from {spec.source.name})" if spec.source else None
        return " ".join(filter(None, (spec.title, spec.short_target, origin)))

    def __init__(self, spec: EngineSpec, context: EngineContext) -> None:
        self.spec = spec
        self.context = context
        self.settings = read_settings(spec, self.SETTINGS, self.TARGET)

    @abstractmethod
    async def __aenter__(self) -> Self: ...

    async def __aexit__(self, *exception: object) -> None:
        return None

    @property
    def names_its_model(self) -> bool:
        """Whether `info.model` is sure to change with the model. If not, its answers are compared."""
        return bool(self.info.model)

    async def info_now(self) -> EngineInfo:
        """Asked during a run and at its end. Override it where the model can be swapped meanwhile."""
        return self.info


class NluEngine(Engine):
    training_samples: Sequence[Case] | None = None
    """What the model learned from, if the engine knows. It lets a run tell memory from accuracy."""

    @abstractmethod
    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        """Interpret `text`. `heard` is the ASR answer that the text came from, if it did."""

    batch_size = 1
    """How many texts it would rather be given at once, where no rate limit is set."""

    async def interpret_all(self, texts: Sequence[str]) -> list[Prediction]:
        """The answers that `interpret` would give, in order."""
        return [await self.interpret(text) for text in texts]


class AsrEngine(Engine):
    @abstractmethod
    async def recognise(self, clip: Clip, speaker: str = "") -> Transcript: ...


@dataclass(frozen=True, slots=True)
class InterpretedTurn(UserTurn):
    """A turn with NLU's certainty about it, in the history of a bot that `follows_predicted_nlu`."""

    confidence: float | None = None
    ranking: tuple[Reading, ...] = ()


class DialogueEngine(Engine):
    """A whole bot. It keeps no conversation, and never runs an action."""

    domain: Domain
    """Set on entering."""
    has_nlu: bool = True
    follows_predicted_nlu: bool = False
    """Whether an end-to-end test goes on from what NLU predicted, as in Rasa 1, and not from the story."""

    @property
    def nlu_info(self) -> EngineInfo:
        """How a test of its NLU alone names it."""
        return self.info

    @abstractmethod
    async def interpret(self, text: str) -> Prediction: ...

    @abstractmethod
    async def predict(self, history: Sequence[Step]) -> ActionChoice:
        """The next action. `history` holds the slot events of its entities too."""


class ChatEngine(Engine):
    """A running bot. Its actions have their real effects, so no message may be sent twice."""

    limits = Limits(concurrency=4, timeout=20, retries=2)
    domain: Domain | None = None
    takes_metadata = False
    shows_buttons = True

    async def set_slots(self, sender: str, slots: Mapping[str, Json]) -> bool:
        """Before the first message. False if it cannot."""
        return False

    @abstractmethod
    async def say(self, sender: str, turn: UserTurn) -> StepAnswer:
        """The replies, as a user gets them."""

    async def look_inside(self, sender: str, turns: Sequence[tuple[str, StepAnswer]]) -> list[StepAnswer]:
        """The answers to each message so far, with all else that can be seen of them."""
        return [answer for _, answer in turns]

    async def would_do(self, sender: str, turn: int, intent: str) -> Sequence[BotEvent]:
        """Its next action and that one's possible replies, had this turn had this intent. Nothing is run."""
        return ()

    def responses(self) -> Sequence[BotEvent]:
        """Every reply that its domain has."""
        return ()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


async def in_thread(call: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but a stopped job does not have to wait for the call as it exits."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return await asyncio.wrap_future(future)
