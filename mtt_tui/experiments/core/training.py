"""The subject of `mtt train core` with several configs: a cell trains one dialogue model, and saves it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.engines import training
from mtt_tui.engines.base import Progress
from mtt_tui.engines.pipelines import Pipeline, RasaAccess
from mtt_tui.engines.rasa import warm
from mtt_tui.experiments.core.folder import Place
from mtt_tui.experiments.manifest import Cell
from mtt_tui.experiments.subject import use_one_thread
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.dataset import Bot
from mtt_tui.version import __version__


@dataclass(frozen=True, slots=True)
class TrainingWork:
    pipeline: Pipeline
    bot: Bot
    access: RasaAccess
    augmentation: int | None

    @property
    def trainer(self) -> training.ConfigTrainer:
        return training.config_trainer(self.pipeline, self.access)

    @property
    def recipe(self) -> str:
        """The same for any two works that train the same model, wherever their files are."""
        data = self.bot.stories
        steps = [(each.name, each.steps) for each in data.stories], [(r.name, r.steps) for r in data.rules]
        own = self.augmentation if self.trainer.augments else __version__
        made_of = self.pipeline.text, self.bot.domain.raw, data.digest, steps, own
        return hashlib.sha256(ascii(made_of).encode()).hexdigest()

    def perform(self, progress: Progress) -> bytes:
        if self.trainer.trains_in_process:
            use_one_thread()
        return training.train_core(self.pipeline, self.bot, self.access, self.augmentation, progress).content

    def release(self) -> list[str]:
        return warm.release()


class TrainingCells:
    def __init__(self, works: Mapping[Cell, TrainingWork], out: Path) -> None:
        self._works, self._out = works, out

    @property
    def cells(self) -> Sequence[Cell]:
        return list(self._works)

    @property
    def bytes_per_worker(self) -> int:
        return max(work.trainer.bytes_needed for work in self._works.values())

    def uses_shared_server(self, cell: Cell) -> bool:
        return False

    def work(self, cell: Cell) -> TrainingWork:
        return self._works[cell]

    def file(self, cell: Cell) -> str:
        suffix = self._works[cell].trainer.DIALOGUE_SUFFIX
        return Place(cell.config, cell.round, cell.percentage).file(suffix)

    def keep(self, cell: Cell, outcome: bytes, folder: Path) -> None:
        write_atomically(self._out / self.file(cell), outcome)
