"""The kinds of run. They stand apart from the answers, so that the first screen need not load those."""

from enum import StrEnum
from functools import cached_property


class Mode(StrEnum):
    """Its properties are read several times for each case, so they are cached."""

    NLU = "nlu"
    ASR_NLU = "asr+nlu"
    ASR = "asr"
    STORIES = "stories"

    @cached_property
    def uses_asr(self) -> bool:
        return self in (Mode.ASR_NLU, Mode.ASR)

    @cached_property
    def uses_nlu(self) -> bool:
        """Whether each case is an utterance for NLU. A story's turns are judged within the story."""
        return self in (Mode.NLU, Mode.ASR_NLU)

    @cached_property
    def uses_bot(self) -> bool:
        """Whether each case is a conversation, whose steps are put to a dialogue engine."""
        return self is Mode.STORIES

    @property
    def is_editable(self) -> bool:
        """Whether its cases are rows that the app can rewrite and export."""
        return not self.uses_bot

    @property
    def nouns(self) -> tuple[str, str]:
        """What one case is called, and several."""
        return ("story", "stories") if self.uses_bot else ("case", "cases")

    def engine_title(self, role: str) -> str:
        """What its `nlu` or `asr` engine is called. A bot is recorded under `nlu`."""
        return "Bot" if self.uses_bot else role.upper()

    @property
    def title_text(self) -> str:
        return {"nlu": "NLU only", "asr+nlu": "ASR+NLU", "asr": "ASR only", "stories": "Stories"}[self]


UTTERANCE_MODES = (Mode.NLU, Mode.ASR_NLU, Mode.ASR)
"""The modes that a user chooses among. A story file decides its own."""
