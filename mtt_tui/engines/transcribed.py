"""Stands for the recogniser whose transcripts came with the truth file."""

from typing import Self

from mtt_tui.engines.base import Abilities, AsrEngine, EngineInfo
from mtt_tui.model.answers import NoAnswer, Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import TRANSCRIBED, Case
from mtt_tui.model.errors import EngineUnusable


class Transcribed(AsrEngine):
    ABILITIES = Abilities(runs_here=True)
    names_its_model = True

    async def __aenter__(self) -> Self:
        self.info = EngineInfo(f"the file's own transcripts ({TRANSCRIBED})")
        return self

    @staticmethod
    def of(case: Case) -> Transcript | NoAnswer:
        text = dict(case.columns).get(TRANSCRIBED)
        return NoAnswer(f"the row has no {TRANSCRIBED}") if text is None else Transcript(text)

    async def recognise(self, clip: Clip, speaker: str = "") -> Transcript:
        raise EngineUnusable(f"{TRANSCRIBED} is a column, and hears nothing. Choose one with --asr-engine.")
