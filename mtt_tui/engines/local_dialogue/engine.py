"""The built-in dialogue baseline as an engine."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import Abilities, DialogueEngine, EngineContext, EngineInfo
from mtt_tui.engines.local_dialogue.model import DialogueModel, train_dialogue
from mtt_tui.engines.local_dialogue.model_file import (
    dialogue_model_at,
    load_dialogue_model,
    save_dialogue_model,
)
from mtt_tui.engines.local_nlu.config import DialogueSettings, read_dialogue_config
from mtt_tui.engines.local_nlu.engine import LocalNlu
from mtt_tui.formats.decoding import read_text
from mtt_tui.model.answers import ActionChoice, Prediction, Reading
from mtt_tui.model.cases import base_intent
from mtt_tui.model.dataset import Bot
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import Step
from mtt_tui.model.summary import NOT_RASAS_POLICIES
from mtt_tui.version import __version__

NOTE = f"The actions are the built-in baseline's. These are {NOT_RASAS_POLICIES}, which may choose others."


class LocalBot(DialogueEngine):
    """Loads the model file that `spec.target` names, or else learns from `context.bot`.

    Either way its NLU, if any, is the built-in one, trained on `context.bot.nlu`.
    """

    SUMMARY = "The built-in baseline, trained on your stories and rules"
    SETTINGS = LocalNlu.SETTINGS

    @classmethod
    def abilities(cls, spec: EngineSpec) -> Abilities:
        return LocalNlu.abilities(spec)

    def __init__(self, spec: EngineSpec, context: EngineContext) -> None:
        super().__init__(spec, context)
        samples = context.bot.nlu if context.bot else None
        self.has_nlu = bool(samples and samples.cases)
        self._nlu = LocalNlu(replace(spec, target=None), replace(context, training=samples))
        self._nlu_ready = False
        self._nlu_lock = asyncio.Lock()
        self._model: DialogueModel | None = None

    @classmethod
    def of(cls, model: DialogueModel) -> Self:
        """A bot without NLU, ready whether or not it is entered."""
        bot = cls(EngineSpec("local"), EngineContext())
        bot._adopt(model, "dialogue model")
        return bot

    async def __aenter__(self) -> Self:
        if self._model is None:
            await asyncio.to_thread(self._prepare)
        return self

    @property
    def nlu_info(self) -> EngineInfo:
        return replace(self.info, notes=tuple(note for note in self.info.notes if note != NOTE))

    async def predict(self, history: Sequence[Step]) -> ActionChoice:
        assert self._model, "the engine has not been entered"
        return self._model.predict(history)

    async def interpret(self, text: str) -> Prediction:
        async with self._nlu_lock:
            if not self._nlu_ready:
                await self._nlu.__aenter__()
                self._nlu_ready = True
        return _with_responses(await self._nlu.interpret(text))

    def _prepare(self) -> None:
        if self.spec.target:
            self.context.progress("Loading the dialogue model", None)
            path = dialogue_model_at(Path(self.spec.target).expanduser())
            self._adopt(load_dialogue_model(path), f"model {path.name}")
        elif self.context.bot:
            self._train(self.context.bot)
        else:
            raise InputError(
                "the built-in baseline has no stories to learn from. Run mtt in a project with domain.yml "
                "and data/, or name a model from `mtt train core` with --model."
            )

    def _train(self, bot: Bot) -> None:
        path = bot.stories.path
        if not (bot.stories.stories or bot.stories.rules):
            raise InputError("the built-in baseline finds no story or rule here to learn from.", path)
        config = self.spec.path(given) if (given := self.settings["pipeline"]) else None
        settings = read_dialogue_config(read_text(config).text, config) if config else DialogueSettings()
        self.context.progress("Training the dialogue model", None)
        origin = f"from {path.name or path.resolve().name}"
        self._adopt(train_dialogue(bot, settings), f"config {config.stem}, {origin}" if config else origin)

    def _adopt(self, model: DialogueModel, origin: str) -> None:
        self._model, self.domain = model, model.domain
        digest = hashlib.sha256(save_dialogue_model(model))
        if samples := self._nlu.context.training:
            digest.update(samples.digest.encode())
        self.info = EngineInfo(f"built-in baseline, {origin}", digest.hexdigest()[:12], __version__, (NOTE,))


def _with_responses(prediction: Prediction) -> Prediction:
    """The best full name under each retrieval intent, as Rasa's response selectors give it."""
    best: dict[str, Reading] = {}
    for reading in prediction.ranking:
        if "/" in reading.intent:
            best.setdefault(base_intent(reading.intent), reading)
    return replace(prediction, responses=tuple(best.items()))
