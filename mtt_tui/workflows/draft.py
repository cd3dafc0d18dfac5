"""Drafting a truth file: the engines propose, and each row stays a proposal until a person confirms it."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mtt_tui.config.layers import layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import with_project_model
from mtt_tui.config.resolve import default_training, resolve
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.fixes.accept import proposed_annotation
from mtt_tui.fixes.draft_workspace import DraftWorkspace
from mtt_tui.formats.audio.folder import default_audio_folder
from mtt_tui.formats.files import write_atomically
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.formats.unlabelled import read_unlabelled
from mtt_tui.model.answers import Answers, NoAnswer, Prediction, Stage, Transcript
from mtt_tui.model.cases import PROPOSED, Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.runs.runner import Runner, Task, run_workers
from mtt_tui.text.language import language_code
from mtt_tui.workflows.convert import refuse_replacing
from mtt_tui.workflows.engines import open_engines
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.plan import load_training

_NO_NLU = "no intents or entities were proposed, as NLU has no model. Give it --train FILE or --nlu-engine."


class DraftTruth(Job):
    def __init__(self, source: Path, target: Path, options: RunOptions, *, overwrite: bool = False) -> None:
        super().__init__()
        self.source, self.target, self.overwrite = source, target, overwrite
        self.options = replace(options, truth=target, speak=None, degrade=None)
        self.rows: list[Case] = []
        self.problems: list[Problem] = []
        self.unanswered = 0

    async def perform(self, listener: Listener) -> None:
        if self.target.suffix.lower() != ".tsv" or self.target.is_dir():
            raise InputError("a draft is a TSV file. Give -o a name that ends in .tsv.", self.target)
        refuse_replacing(self.source, self.target, overwrite=self.overwrite)
        listener.progressed("Reading the source", None)
        options, home = layered(self.options).options, self.target.absolute().parent
        with read_as(options):
            data = read_unlabelled(self.source, home, options.audio, language_code(options.language))
            self.problems += data.problems
            self.rows = [case.reviewed(PROPOSED) if _is_open(case) else case for case in data.cases]
            spec = self._spec(replace(data, path=self.target), home)
            training = load_training(spec)
        home.mkdir(parents=True, exist_ok=True)
        async with open_engines(spec, training, listener.progressed) as engines:
            try:
                if engines.nlu or engines.asr:
                    await self._propose_all(engines.runner(spec), spec, listener)
            finally:
                # However the asking ends, what was proposed so far is kept.
                refuse_replacing(self.source, self.target, overwrite=self.overwrite)
                write_atomically(self.target, format_truth(self.rows))
                listener.found_problems(self.problems)
        listener.opened(self.target)

    def _spec(self, data: Dataset, home: Path) -> RunSpec:
        listens = any(not case.text.strip() and _is_open(case) for case in self.rows)
        mode = self.options.mode if self.options.mode is Mode.ASR else Mode.ASR_NLU if listens else Mode.NLU
        spec = resolve(layered(with_project_model(replace(self.options, mode=mode, audio=home))), data)
        if nlu_abilities(spec).learns and not spec.train:
            self.problems.append(Problem("warning", _NO_NLU, str(self.target)))
            return replace(spec, nlu=None)
        return spec

    async def _propose_all(self, runner: Runner, spec: RunSpec, listener: Listener) -> None:
        wanted = [index for index, case in enumerate(self.rows) if _is_open(case)]
        queue: Iterator[tuple[int, int]] = enumerate(wanted)

        async def work() -> None:
            for done, index in queue:
                listener.progressed("Proposing", done / len(wanted))
                # An engine that answers without awaiting would otherwise starve signals.
                await asyncio.sleep(0)
                self.rows[index] = await self._proposal(runner, spec, index)

        await run_workers(work, runner.concurrency)

    async def _proposal(self, runner: Runner, spec: RunSpec, index: int) -> Case:
        case, answers = self.rows[index], Answers()
        if not case.text.strip():
            answers = answers.plus(Stage.ASR, await runner.ask(Stage.ASR, Task(index, case), answers))
            case = replace(
                case, text=" ".join(answers.asr.text.split()) if isinstance(answers.asr, Transcript) else ""
            )
        if spec.nlu and case.text.strip():
            answers = answers.plus(Stage.NLU, await runner.ask(Stage.NLU, Task(index, case), answers))
        if isinstance(found := answers.nlu, Prediction):
            entities = tuple(filter(None, map(proposed_annotation, found.entities)))
            case = replace(case, intent=found.intent, entities=entities)
        confidence = float(bool(case.text))
        for answer in filter(None, (answers.asr, answers.nlu)):
            if isinstance(answer, NoAnswer):
                self.unanswered, confidence = self.unanswered + 1, 0
                message = f"nothing was proposed: {answer.reason}"
                self.problems.append(Problem("warning", message, str(self.target), index + 2))
            elif answer.confidence is not None:
                confidence *= answer.confidence
        is_rated = any(
            getattr(answer, "confidence", None) is not None for answer in (answers.asr, answers.nlu)
        )
        return case.reviewed(f"{PROPOSED} {confidence:.2f}" if is_rated else PROPOSED)


def _is_open(case: Case) -> bool:
    """A row that came with labels keeps them."""
    return not case.intent and case.entities is None


class OpenDraft(NamedTuple):
    review: DraftWorkspace
    samples: tuple[Case, ...]
    """The training data, whose names the editor offers."""
    audio: Path
    channel: int | None
    language: str


def open_draft(flags: RunOptions) -> OpenDraft:
    options = layered(flags).options
    assert options.truth
    samples: tuple[Case, ...] = ()
    with read_as(options):
        review = DraftWorkspace(options.truth)
        if not review.rows:
            raise InputError("no row of this file waits for review.", options.truth)
        with suppress(InputError):
            train = options.train or default_training(Dataset(options.truth, "tsv", ()))
            samples = load_dataset(train).cases if train else ()
    audio = options.audio or default_audio_folder(options.truth, (row.audio for row in review.rows))
    return OpenDraft(review, samples, audio, options.channel, language_code(options.language))
