"""The subject of a comparison of dialogue models: a cell loads one, and replays the test stories."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mtt_tui.config.spec import EngineSpec
from mtt_tui.dialogue.replay import replay_all
from mtt_tui.engines import training
from mtt_tui.engines.base import DialogueEngine, EngineContext, EngineInfo, Progress
from mtt_tui.engines.pipelines import RasaAccess
from mtt_tui.engines.rasa import warm
from mtt_tui.experiments.core.study import CoreStudy, ModelFile
from mtt_tui.experiments.manifest import Cell
from mtt_tui.experiments.subject import Measure
from mtt_tui.model.answers import NoAnswer, Replay, Stage
from mtt_tui.model.errors import EngineError
from mtt_tui.model.stories import Story
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore, answer_row

if TYPE_CHECKING:
    from mtt_tui.engines.rasa.training_server import TrainingServer

SCORE_NAME = "stories passed"


@dataclass(frozen=True, slots=True)
class Replayed:
    info: EngineInfo
    domain: dict[str, list[str]]
    answers: list[Replay | NoAnswer]


@dataclass(frozen=True, slots=True)
class CoreWork:
    model: ModelFile
    stories: tuple[Story, ...]
    e2e: bool
    access: RasaAccess

    def perform(self, progress: Progress) -> Replayed:
        self.model.require_unchanged()
        if self.model.is_rasas:
            return warm.with_rasa(self.access, self._in_rasa, progress)
        from mtt_tui.engines.local_dialogue.engine import LocalBot

        progress("Replaying the stories", None)
        return asyncio.run(self._replay(LocalBot(EngineSpec("local", str(self.model.path)), EngineContext())))

    def release(self) -> list[str]:
        return warm.release()

    async def _in_rasa(self, server: "TrainingServer") -> Replayed:
        from mtt_tui.engines.rasa.training_core import LoadedBot

        await server.load_file(self.model.path)
        server.progress("Replaying the stories", None)
        replayed = await self._replay(LoadedBot(server))
        server.raise_if_died()
        return replayed

    async def _replay(self, bot: DialogueEngine) -> Replayed:
        async with bot:
            domain = {"intents": list(bot.domain.intents), "actions": list(bot.domain.actions)}
            return Replayed(bot.info, domain, await replay_all(self.stories, bot, self.e2e))


class CoreCells:
    bytes_per_worker = training.Trainer.bytes_needed

    def __init__(self, study: CoreStudy, access: RasaAccess) -> None:
        self._study, self._access = study, access

    def uses_shared_server(self, cell: Cell) -> bool:
        """Starting Rasa takes longer than testing a model, so one Rasa loads them all in turn."""
        return self._study.models[cell.name].is_rasas

    def work(self, cell: Cell) -> CoreWork:
        study = self._study
        stories = tuple(case.story for case in study.cases if case.story)
        return CoreWork(study.models[cell.name], stories, study.record.spec.e2e, self._access)

    def keep(self, cell: Cell, outcome: Replayed, folder: Path) -> Measure:
        reasons = [answer.reason for answer in outcome.answers if isinstance(answer, NoAnswer)]
        if len(reasons) == len(outcome.answers):
            raise EngineError(f"No story got an answer. {reasons[0]}")
        store = RunStore(folder)
        rows = (answer_row(position, Stage.ACTION, answer) for position, answer in enumerate(outcome.answers))
        store.create(replace(self._study.record, nlu=outcome.info), self._study.cases, answers=rows)
        store.save("domain", outcome.domain)
        run = ScoredRun.load(folder)
        right = {
            case.key: verdict.is_pass
            for case, verdict in zip(run.cases, run.verdicts, strict=True)
            if verdict and verdict.is_answered and not verdict.unscored
        }
        if not right:
            raise EngineError("No story has a step to check. Add the bot's actions to them.")
        # The label would name this cell's file, where the ranking speaks of all a config's models.
        kind = f"Rasa {outcome.info.version}" if self.uses_shared_server(cell) else "built-in baseline"
        return Measure(sum(right.values()) / len(right), kind, right, len(reasons))
