"""A comparison of dialogue models: all that it needs to go on, and how each cell tests its model."""

import asyncio
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines import training
from mtt_tui.engines.base import DialogueEngine, EngineContext, EngineInfo, Progress
from mtt_tui.engines.pipelines import RasaAccess
from mtt_tui.engines.rasa import warm
from mtt_tui.experiments.cells import Measure
from mtt_tui.experiments.manifest import Cell, read_document, write_document
from mtt_tui.model.answers import NoAnswer, Replay, Stage
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import EngineError
from mtt_tui.model.stories import Story
from mtt_tui.runs.codec import by_name, case_from, each, reader, record_from
from mtt_tui.runs.record import RunRecord
from mtt_tui.runs.replay import replay_all
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore, answer_row

if TYPE_CHECKING:
    from mtt_tui.engines.rasa.training_server import TrainingServer


FILE_NAME = "core_study.json"
SCORE_NAME = "stories passed"


@dataclass(frozen=True, slots=True)
class ModelFile:
    path: Path
    absence: str = ""
    """Why there is no such file, if that is known."""
    digest: str = ""
    """Of the file as the comparison began, if it existed."""

    @staticmethod
    def at(path: Path, absence: str = "") -> "ModelFile":
        return ModelFile(path.absolute(), absence, _digest(path))

    def require_unchanged(self) -> None:
        if not self.path.is_file():
            raise EngineError(self.absence or f"There is no {self.path}.")
        if self.digest and _digest(self.path) != self.digest:
            raise EngineError("Its model has been replaced since the comparison began. Start a new one.")

    @property
    def is_rasas(self) -> bool:
        return self.path.name.endswith(".tar.gz")


@dataclass(frozen=True, slots=True)
class CoreStudy:
    cases: tuple[Case, ...]
    models: Mapping[str, ModelFile]
    """By the name of the cell."""
    record: RunRecord
    """What the records of all its runs have in common."""
    size_unit: str | None
    """What a cell's `train_size` counts. `None` for models that were named one by one."""

    def save(self, folder: Path) -> None:
        write_document(folder / FILE_NAME, self)

    @staticmethod
    def load(folder: Path) -> "CoreStudy":
        return read_document(folder / FILE_NAME, _study)


def _digest(path: Path) -> str:
    """Empty if it cannot be read, which whatever loads it will explain."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


_study = reader(
    CoreStudy, cases=each(case_from), models=by_name(reader(ModelFile, path=Path)), record=record_from
)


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
