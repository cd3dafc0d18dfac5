"""Starting and stopping the engines of a run."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import (
    AsrEngine,
    ChatEngine,
    DialogueEngine,
    Engine,
    EngineContext,
    NluEngine,
    Progress,
)
from mtt_tui.engines.registry import asr_engine, chat_engine, dialogue_engine, nlu_engine, opened
from mtt_tui.model.dataset import Bot, Dataset
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import Domain
from mtt_tui.model.summary import NO_NLU_MODEL
from mtt_tui.runs.chatting import ChatRunner
from mtt_tui.runs.clips import made_speech
from mtt_tui.runs.replay import StoryRunner
from mtt_tui.runs.runner import Runner
from mtt_tui.text.secrets import redact

SECONDS_BETWEEN_LOOKS = 2.0
"""Less than Rasa takes to load a model."""
NO_NLU = (
    f"The bot {NO_NLU_MODEL}."
    ' Messages such as /inform{"city": "Oslo"} are read as Rasa\'s RegexInterpreter'
    " reads them; for any other text the story's own labels are used, unchecked."
)


@dataclass(frozen=True, slots=True)
class Engines:
    nlu: NluEngine | None
    asr: AsrEngine | None
    bot: DialogueEngine | None = None
    chat: ChatEngine | None = None

    @property
    def domain(self) -> Domain | None:
        return self.bot.domain if self.bot else self.chat.domain if self.chat else None

    @property
    def nlu_or_bot(self) -> Engine | None:
        """What a run's record names under `nlu`."""
        return self.chat or self.bot or self.nlu

    async def model_changes(self) -> list[str]:
        """A sentence for each engine whose model is no longer the one that it started with."""
        changes = []
        for role, engine in (("NLU" if self.nlu else "bot's", self.nlu_or_bot), ("ASR", self.asr)):
            if engine and engine.info.model and (now := await engine.info_now()).model != engine.info.model:
                names = redact(f"from {engine.info.full_name} to {now.full_name}")
                changes.append(f"The {role} model changed during the run, {names}: the figures may mix them.")
        return changes

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[list[str]]:
        """Gathers `model_changes` meanwhile and at the end, so that a swap there and back shows too."""
        changes: list[str] = []

        async def watch() -> None:
            while not changes:
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
                changes.extend(await self.model_changes())

        watcher = asyncio.create_task(watch())
        try:
            yield changes
        finally:
            watcher.cancel()
            await asyncio.gather(watcher, return_exceptions=True)
        if not changes:
            changes += await self.model_changes()

    def runner(self, spec: RunSpec) -> Runner:
        if self.chat:
            return ChatRunner(spec, self.chat)
        return StoryRunner(spec, self.bot) if self.bot else Runner(spec, self.nlu, self.asr)


@asynccontextmanager
async def open_engines(
    spec: RunSpec, training: Dataset | None, progress: Progress, bot: Bot | None = None
) -> AsyncIterator[Engines]:
    context = EngineContext(spec.scoring.language, training, progress, bot, vocabulary=spec.phrases)
    if spec.nlu and spec.mode is Mode.CHAT:
        async with opened(chat := chat_engine(spec.nlu, context)):
            yield Engines(None, None, chat=chat)
        return
    if spec.mode.uses_bot:
        async with _open_bot(spec, context) as dialogue:
            yield Engines(None, None, dialogue)
        return
    engines = Engines(
        nlu_engine(spec.nlu, context) if spec.nlu else None,
        asr_engine(spec.asr, context) if spec.asr else None,
    )
    async with AsyncExitStack() as stack:
        # ASR first: a missing extra is reported before any time goes into training.
        for engine in (engines.asr, engines.nlu):
            if engine:
                await stack.enter_async_context(opened(engine))
        if (asr := engines.asr) and (made := made_speech(spec)):
            asr.info = replace(asr.info, label=f"{asr.info.label}; {made}")
        yield engines


@asynccontextmanager
async def _open_bot(spec: RunSpec, context: EngineContext) -> AsyncIterator[DialogueEngine]:
    assert spec.nlu
    bot = dialogue_engine(spec.nlu, context)
    async with opened(bot):
        if spec.e2e and not bot.has_nlu:
            bot.info = replace(bot.info, notes=(*bot.info.notes, NO_NLU))
        yield bot
