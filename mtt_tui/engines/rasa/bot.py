"""The `rasa` dialogue engine. `/model/predict` runs no action, and stores nothing on the server."""

import asyncio
from collections.abc import Sequence

from mtt_tui.engines.base import DialogueEngine
from mtt_tui.engines.rasa.connection import RasaEngine
from mtt_tui.engines.rasa.events import choice_from, event_of
from mtt_tui.engines.rasa.probe import identify, patiently
from mtt_tui.formats.rasa.domain import domain_from_json
from mtt_tui.model.answers import ActionChoice, Prediction
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import EngineError, EngineUnusable, InputError, TransientEngineError
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Step

_NO_POLICIES = (
    "The Rasa model has no dialogue part, so it cannot predict actions."
    " Use a model from `rasa train` or `rasa train core`, or test it with `mtt test nlu`."
)


class RasaBot(RasaEngine, DialogueEngine):
    async def examine(self, seconds_to_answer: float) -> None:
        self.info, self.has_nlu = await identify(self.client, seconds_to_answer)
        self._rasa_1 = self.follows_predicted_nlu = (self.info.version or "").startswith("1.")
        await self._require_policies(seconds_to_answer)
        self.domain = await self._fetch_domain()

    async def interpret(self, text: str) -> Prediction:
        with self.watching_server():
            return await self.client.parse(text)

    async def predict(self, history: Sequence[Step]) -> ActionChoice:
        with self.watching_server():
            return choice_from(await self._scores(history))

    async def _scores(self, history: Sequence[Step]) -> Json:
        return await self.client.predict([event_of(step, self._rasa_1) for step in history])

    async def _require_policies(self, seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds):
                answer = await self._scores([BotAction(LISTEN)])
        except (TransientEngineError, TimeoutError):
            return  # The runner has retries for these.
        except EngineError as error:
            raise EngineUnusable(f"Rasa at {self.client.address} cannot predict actions. {error}") from None
        if answer is None:
            raise EngineUnusable(_NO_POLICIES)

    async def _fetch_domain(self) -> Domain:
        try:
            return domain_from_json(await patiently(self.client.domain))
        except (EngineError, InputError) as error:
            raise EngineUnusable(f"Rasa at {self.client.address} gives no usable domain. {error}") from None
