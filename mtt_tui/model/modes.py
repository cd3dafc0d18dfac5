"""The kinds of run. They stand apart from the answers, so that the first screen need not load those."""

from enum import StrEnum
from functools import cached_property
from typing import Literal


class Mode(StrEnum):
    """Its properties are read several times for each case, so they are cached."""

    NLU = "nlu"
    ASR_NLU = "asr+nlu"
    ASR = "asr"
    STORIES = "stories"
    CHAT = "e2e"

    @cached_property
    def uses_asr(self) -> bool:
        return self in (Mode.ASR_NLU, Mode.ASR)

    @cached_property
    def uses_nlu(self) -> bool:
        """Whether each case is an utterance for NLU. A story's turns are judged within the story."""
        return self in (Mode.NLU, Mode.ASR_NLU)

    @cached_property
    def uses_bot(self) -> bool:
        """Whether each case is a conversation: a story to predict, or messages to send."""
        return self in (Mode.STORIES, Mode.CHAT)

    @property
    def engine_role(self) -> Literal["nlu", "dialogue", "chat"]:
        """What the engine that is recorded under `nlu` must be able to do."""
        return "chat" if self is Mode.CHAT else "dialogue" if self is Mode.STORIES else "nlu"

    @property
    def is_editable(self) -> bool:
        """Whether its cases are rows that the app can rewrite and export."""
        return not self.uses_bot

    @property
    def nouns(self) -> tuple[str, str]:
        """What one case is called, and several."""
        return ("story", "stories") if self is Mode.STORIES else ("case", "cases")

    def engine_title(self, role: str) -> str:
        """What its `nlu` or `asr` engine is called. A bot is recorded under `nlu`."""
        return "Bot" if self.uses_bot else role.upper()

    @property
    def title_text(self) -> str:
        titles = {"nlu": "NLU only", "asr+nlu": "ASR+NLU", "asr": "ASR only", "stories": "Stories"}
        return titles.get(self, "Live bot")


UTTERANCE_MODES = (Mode.NLU, Mode.ASR_NLU, Mode.ASR)
"""The modes that a user chooses among. A story file decides its own."""
