"""The `rasa` NLU engine."""

from mtt_tui.engines.base import NluEngine
from mtt_tui.engines.rasa.connection import RasaEngine
from mtt_tui.engines.rasa.probe import probe
from mtt_tui.model.answers import Prediction, Transcript


class RasaNlu(RasaEngine, NluEngine):
    async def examine(self, seconds_to_answer: float) -> None:
        self.info = await probe(self.client, seconds_to_answer)

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        with self.watching_server():
            return await self.client.parse(text)
