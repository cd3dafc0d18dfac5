"""Stand-ins for the engines whose answers came with the truth file. Each target is the column's name."""

from typing import Self

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import Abilities, AsrEngine, EngineInfo, NluEngine
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import TRANSCRIBED
from mtt_tui.model.errors import EngineUnusable

NOT_ASKABLE = "These answers came with the file, so there is no engine to ask."


class Transcribed(AsrEngine):
    ABILITIES = Abilities(runs_here=True)
    names_its_model = True

    async def __aenter__(self) -> Self:
        self.info = EngineInfo(f"the file's own transcripts ({self.spec.target or TRANSCRIBED})")
        return self

    async def recognise(self, clip: Clip, speaker: str = "") -> Transcript:
        raise EngineUnusable(f"{TRANSCRIBED} is a column, and hears nothing. Choose one with --asr-engine.")


class Recorded(NluEngine):
    ABILITIES = Abilities(runs_here=True, answers=False)

    @classmethod
    def describe(cls, spec: EngineSpec) -> str:
        return f"the file's own answers ({spec.target})"

    async def __aenter__(self) -> Self:
        self.info = EngineInfo(self.describe(self.spec))
        return self

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        raise EngineUnusable(NOT_ASKABLE)
