"""Trains a Rasa config's policies on stories, and talks to a dialogue model that a server has loaded."""

import json
from typing import Self

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext, EngineInfo
from mtt_tui.engines.pipelines import Pipeline
from mtt_tui.engines.rasa.bot import RasaBot
from mtt_tui.engines.rasa.connection import SECONDS_FOR_FIRST_ANSWER
from mtt_tui.engines.rasa.training_server import TrainingServer
from mtt_tui.formats.stories.writer import training_stories
from mtt_tui.model.dataset import Bot
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import BotAction


class LoadedBot(RasaBot):
    """It leaves the server running."""

    def __init__(self, server: TrainingServer) -> None:
        super().__init__(EngineSpec("rasa"), EngineContext())
        self.client = server.client

    async def __aenter__(self) -> Self:
        await self.examine(SECONDS_FOR_FIRST_ANSWER)
        return self

    async def __aexit__(self, *exception: object) -> None:
        return None


async def train_policies(
    server: TrainingServer, pipeline: Pipeline, bot: Bot, augmentation: int | None
) -> tuple[bytes, EngineInfo]:
    if augmentation is not None and server.reads_markdown:
        raise InputError(f"Rasa {server.version} takes no --augmentation from mtt. Leave it out.")
    stories = training_stories(bot.stories, server.reads_markdown)
    archive = await server.train(
        pipeline.text, domain=_domain(bot), stories=stories, augmentation=augmentation
    )
    server.discard(archive)
    return archive.content, EngineInfo(f"Rasa {server.version}, config {pipeline.name}", None, server.version)


def _domain(bot: Bot) -> str:
    """With the actions of retrieval intents, which Rasa would otherwise learn of from NLU data."""
    steps = [step for story in bot.stories.stories for step in story.steps]
    steps += [step for rule in bot.stories.rules for step in rule.steps]
    used = {step.name for step in steps if isinstance(step, BotAction)}
    retrieval = used & {f"utter_{intent}" for intent in bot.domain.intents}
    declared = bot.domain.raw.get("actions") or []
    written = {*(bot.domain.raw.get("responses") or bot.domain.raw.get("templates") or ())}
    missing = sorted(name for name in retrieval - written if name not in declared)
    # JSON means the same in every version of YAML.
    return json.dumps({**bot.domain.raw, "actions": [*declared, *missing]}, ensure_ascii=False, default=str)
