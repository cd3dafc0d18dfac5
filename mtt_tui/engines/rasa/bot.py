"""The `rasa` dialogue engine. `/model/predict` runs no action, and stores nothing on the server."""

import asyncio
import math
from collections.abc import Sequence

from mtt_tui.engines.base import DialogueEngine, InterpretedTurn
from mtt_tui.engines.rasa.connection import RasaEngine
from mtt_tui.engines.rasa.probe import identify, patiently
from mtt_tui.formats.rasa.domain import domain_from_json
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import ActionChoice, Prediction, Reading
from mtt_tui.model.errors import EngineError, EngineUnusable, InputError, TransientEngineError
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Step, StoryEvent, UserTurn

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


def event_of(step: Step, rasa_1: bool) -> dict[str, Json]:
    if isinstance(step, UserTurn):
        return _user_event(step)
    if isinstance(step, BotAction):
        return {"event": "action", "action_text" if step.is_text else "name": step.name}
    assert isinstance(step, StoryEvent)
    return _other_event(step, rasa_1)


def choice_from(answer: Json) -> ActionChoice:
    """The highest score wins; of equal ones, the first."""
    scores = answer.get("scores") if isinstance(answer, dict) else None
    if not (isinstance(scores, list) and scores and all(map(_is_score, scores))):
        raise EngineError("Rasa's answer cannot be read: `scores` must list actions with their scores.")
    ranked = sorted((Reading(entry["action"], entry["score"]) for entry in scores), key=_descending)
    policy = answer.get("policy")
    # An action that scored nothing is no runner-up.
    ranking = (ranked[0], *(reading for reading in ranked[1:] if reading.confidence))
    return ActionChoice(ranked[0].intent, ranked[0].confidence, str(policy) if policy else None, ranking)


def _user_event(turn: UserTurn) -> dict[str, Json]:
    confidence = turn.confidence if isinstance(turn, InterpretedTurn) else None
    intent = {"name": turn.intent, "confidence": 1.0 if confidence is None else confidence}
    parse: dict[str, Json] = {
        "intent": intent if turn.intent else {},
        "entities": list(map(_entity, turn.entities)),
    }
    if isinstance(turn, InterpretedTurn) and turn.ranking:
        parse["intent_ranking"] = [{"name": r.intent, "confidence": r.confidence} for r in turn.ranking]
    return {"event": "user", "text": turn.text, "parse_data": parse}


def _entity(entity: Annotation) -> dict[str, Json]:
    optional = {"start": entity.start, "end": entity.end, "role": entity.role, "group": entity.group}
    stated = {key: value for key, value in optional.items() if value is not None}
    return {"entity": entity.name, "value": entity.value_or_literal, **stated}


def _other_event(event: StoryEvent, rasa_1: bool) -> dict[str, Json]:
    if event.kind == "slot":
        return {"event": "slot", "name": event.name, "value": event.value}
    if event.kind == "active_loop":
        return {"event": "form" if rasa_1 else "active_loop", "name": event.name}
    details = event.value if isinstance(event.value, dict) else {}
    return {**details, **({"name": event.name} if event.name else {}), "event": event.kind}


def _is_score(entry: Json) -> bool:
    if not (isinstance(entry, dict) and isinstance(entry.get("action"), str)):
        return False
    return type(entry.get("score")) in (int, float) and math.isfinite(entry["score"])


def _descending(reading: Reading) -> float:
    return -(reading.confidence or 0)
