"""Training dialogue models: one, or those of a comparison."""

import asyncio
import hashlib
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.engines import training
from mtt_tui.engines.base import Progress
from mtt_tui.engines.pipelines import DIALOGUE_SUFFIXES, Pipeline, RasaAccess
from mtt_tui.engines.rasa import warm
from mtt_tui.experiments import designs, sampling
from mtt_tui.experiments.cell_runner import CellRunner, connect_cluster, default_jobs
from mtt_tui.experiments.cells import use_one_thread
from mtt_tui.experiments.core.folder import (
    LedgerEntry,
    Place,
    model_files,
    read_ledger,
    write_ledger,
    write_sizes,
)
from mtt_tui.experiments.manifest import DEFAULT_SEED, Cell, ExperimentStatus
from mtt_tui.formats.files import write_atomically
from mtt_tui.formats.rasa.domain import load_domain
from mtt_tui.formats.stories.load import count_blocks, load_stories
from mtt_tui.model.dataset import Bot, StorySet
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.reports.rasa.folder import require_results_folder
from mtt_tui.runs.lock import writing_lock
from mtt_tui.text.display import counted
from mtt_tui.version import __version__
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.train import Destination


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
        suffix = DIALOGUE_SUFFIXES[self._works[cell].pipeline.kind]
        return Place(cell.config, cell.round, cell.percentage).file(suffix)

    def keep(self, cell: Cell, outcome: bytes, folder: Path) -> None:
        write_atomically(self._out / self.file(cell), outcome)


@dataclass(frozen=True, slots=True)
class CoreTraining:
    bot: Bot
    pipelines: Sequence[Pipeline]
    destination: Destination
    access: RasaAccess
    augmentation: int | None = None
    runs: int = 3
    percentages: Sequence[int] = (0, 25, 50, 75)
    seed: int = DEFAULT_SEED
    jobs: int | None = None
    scheduler: str | None = None


def read_bot(domain: Path, stories: Path) -> Bot:
    for path, flag in ((domain, "--domain"), (stories, "--stories")):
        if not path.exists():
            raise InputError(f"no such file or folder. Name it with {flag}.", path)
    return Bot(load_domain(domain), load_stories(stories, training=True))


def train_one(request: CoreTraining, progress: Progress) -> tuple[Path, training.TrainedModel]:
    (pipeline,), bot = request.pipelines, request.bot
    suffix = DIALOGUE_SUFFIXES[pipeline.kind]
    _require_stories(bot)
    # Asked before, to refuse without a wait, and after, as a file may have appeared meanwhile.
    if not (planned := request.destination.file(bot.stories.path, suffix, "core")).name.endswith(suffix):
        raise InputError(f"this model is loaded only from a file that ends in {suffix}. Rename it.", planned)
    try:
        model = training.train_core(pipeline, bot, request.access, request.augmentation, progress)
    finally:
        warm.release()
    path = request.destination.file(bot.stories.path, suffix, "core")
    write_atomically(path, model.content)
    return path, model


class ComparisonTraining(Job):
    """Keeps the models that an earlier training made from the same things, so it can finish one."""

    def __init__(self, request: CoreTraining) -> None:
        super().__init__()
        self.request, self.out = request, request.destination.out
        self.trained = self.kept = 0
        self.failures: Counter[tuple[str, str]] = Counter()
        """How many models, by config and reason."""

    async def perform(self, listener: Listener) -> None:
        request, out = self.request, self.out
        _require_stories(request.bot)
        require_results_folder(out)
        subject = TrainingCells(_works(request), out)
        ledger = {subject.file(cell): LedgerEntry(subject.work(cell).recipe) for cell in subject.cells}
        with ExitStack() as stack:
            stale = self._stale_files(ledger)
            wanted = [c for c in subject.cells if (f := subject.file(c)) in stale or not (out / f).exists()]
            for pipeline in {subject.work(cell).pipeline for cell in wanted}:
                trainer = training.trainer_of(pipeline, request.access)
                if not (trainer.trains_in_process or request.scheduler):
                    trainer.require_ready()
            cluster = await connect_cluster(request.scheduler, stack, listener)
            out.mkdir(parents=True, exist_ok=True)
            stack.enter_context(writing_lock(out))
            self._begin(stale, ledger, subject.cells)
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mtt-training-")))
            try:
                if wanted:
                    runner = CellRunner(scratch, wanted, subject, listener.progressed, "Training")
                    await runner.run(request.jobs or default_jobs(subject, cluster), cluster)
            except asyncio.CancelledError:
                listener.found_problems(
                    [Problem("warning", "Give the same command again to train the rest.")]
                )
                raise
            finally:
                self._end(ExperimentStatus.load(scratch), subject, wanted, ledger)

    def _stale_files(self, ledger: dict[str, LedgerEntry]) -> list[str]:
        """Even one that nothing would overwrite would be tested as a part of this comparison."""
        earlier = {name: replace(entry, failure="") for name, entry in read_ledger(self.out).items()}
        stale = [
            name for name in model_files(self.out) if name not in ledger or earlier.get(name) != ledger[name]
        ]
        if stale and not self.request.destination.force:
            raise InputError(
                f"holds {counted(len(stale), 'model')} from other configs, stories or options, such as"
                f" {stale[0]}. Give --out another folder, or add --force to remove them.",
                self.out,
            )
        return stale

    def _begin(self, stale: list[str], ledger: dict[str, LedgerEntry], cells: Sequence[Cell]) -> None:
        for name in stale:
            (self.out / name).unlink()
        write_ledger(self.out, ledger)
        write_sizes(self.out, list({cell.percentage: cell.train_size for cell in cells}.values()))

    def _end(
        self,
        status: ExperimentStatus,
        subject: TrainingCells,
        wanted: list[Cell],
        ledger: dict[str, LedgerEntry],
    ) -> None:
        self.trained = sum(status.of(cell.name).finished for cell in wanted)
        self.kept = len(ledger) - len(wanted)
        for cell in wanted:
            if reason := status.of(cell.name).reason:
                self.failures[cell.config, reason] += 1
                ledger[subject.file(cell)] = replace(ledger[subject.file(cell)], failure=reason)
        write_ledger(self.out, ledger)


def _require_stories(bot: Bot) -> None:
    if not bot.stories.stories and not bot.stories.rules:
        raise InputError("holds no story or rule to learn from. Name them with --stories.", bot.stories.path)


def _only(path: Path, blocks: sampling.Positions) -> StorySet:
    return load_stories(path, keep=lambda count: blocks)


def _works(request: CoreTraining) -> dict[Cell, TrainingWork]:
    path, runs = request.bot.stories.path, range(request.runs)
    count = count_blocks(path)
    kept = [
        {
            each: sampling.kept_blocks(count, each, designs.run_seed(request.seed, run))
            for each in sorted(request.percentages)
        }
        for run in runs
    ]
    bots = {
        blocks: replace(request.bot, stories=_only(path, blocks))
        for blocks in {blocks for run in kept for blocks in run.values()}
    }
    pipelines = {pipeline.name: pipeline for pipeline in request.pipelines}
    sizes = [{each: len(blocks) for each, blocks in run.items()} for run in kept]
    return {
        cell: TrainingWork(
            pipelines[cell.config],
            bots[kept[cell.round - 1][cell.percentage]],
            request.access,
            request.augmentation,
        )
        for cell in designs.comparison_cells(list(pipelines), sizes)
    }
