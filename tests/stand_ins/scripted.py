"""Engines that answer from a script, plugged in by entry point as an outsider's would be."""

import asyncio
import json
from pathlib import Path

from mtt_tui.engines.base import Abilities, AsrEngine, EngineInfo, NluEngine
from mtt_tui.engines.settings import Setting
from mtt_tui.engines.training import TrainableNlu
from mtt_tui.model.answers import Entity, Prediction, Reading, TimedWord, Transcript, Usage
from mtt_tui.model.errors import EngineError, UnusableAnswer


class Scripted:
    """`spec.target` is a JSON file from each text or clip name to its answer. Requests are logged."""

    async def __aenter__(self):
        self.path = Path(self.spec.target)
        self.script = json.loads(self.path.read_text())
        self.info = EngineInfo("scripted", model=self.script.get("$model"))
        return self

    async def look_up(self, request):
        with self.path.with_suffix(".log").open("a") as log:
            log.write(json.dumps(request) + "\n")
        answer = self.script.get(request, self.script.get("$default", {}))
        if "in_turn" in answer:
            answer["in_turn"].append(turn := answer["in_turn"].pop(0))
            answer = turn
        await asyncio.sleep(answer.get("seconds", 0))
        while "wait_for" in answer and not Path(answer["wait_for"]).exists():
            await asyncio.sleep(0.02)
        if "error" in answer:
            raise EngineError(answer["error"])
        if "unusable" in answer:
            raise UnusableAnswer(answer["unusable"], Usage(*answer["tokens"]))
        if "crash" in answer:
            raise KeyError(answer["crash"])
        return answer


class ScriptedNlu(Scripted, NluEngine):
    async def interpret(self, text, heard=None):
        answer = await self.look_up(text)
        intent, confidence = answer.get("intent", "other"), answer.get("confidence", 0.9)
        entities = tuple(
            Entity(
                name,
                literal,
                value[0] if value else None,
                text.index(literal),
                text.index(literal) + len(literal),
            )
            for name, literal, *value in answer.get("entities", ())
        )
        ranking = (Reading(intent, confidence), *(Reading(*other) for other in answer.get("others", ())))
        return Prediction(
            text,
            intent,
            confidence,
            entities,
            ranking,
            raw={"scripted": answer},
            usage=Usage(*answer.get("tokens", ())),
        )


class Learner(TrainableNlu):
    """Gives the intent of a sample whose first word is in the text, and the entities that it has seen."""

    SETTINGS = (Setting("key", "a secret that it does not use", secret=True),)

    async def __aenter__(self):
        self.samples = self.context.training.cases
        self.info = EngineInfo(f"learner {self.settings['key']}", model=str(len(self.samples)))
        return self

    async def interpret(self, text, heard=None):
        nearest = max(self.samples, key=lambda sample: sample.text.split()[0] in text.split())
        seen = {each.words: each.name for sample in self.samples for each in sample.entities or ()}
        entities = tuple(
            Entity(name, word, word, text.index(word), text.index(word) + len(word))
            for word, name in seen.items()
            if word in text.split()
        )
        return Prediction(text, nearest.intent, 0.9, entities)


class ScriptedAsr(Scripted, AsrEngine):
    """An answer's `told` has what is heard in place of a word, once the vocabulary has that."""

    ABILITIES = Abilities(takes_vocabulary=True)

    async def recognise(self, clip, speaker=""):
        answer = await self.look_up(clip.path.name)
        words = tuple(TimedWord(*word) for word in answer.get("words", ()))
        told = {old: new for old, new in answer.get("told", {}).items() if new in self.context.vocabulary}
        text = " ".join(told.get(word, word) for word in answer.get("text", "").split(" "))
        return Transcript(text, answer.get("confidence"), words=words)
