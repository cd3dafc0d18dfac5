"""Drafting a truth file: the engines propose, and each row stays a proposal until a person confirms it."""

import asyncio
import hashlib
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING

from mtt_tui.config.layers import layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import with_project_model
from mtt_tui.config.resolve import resolve
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import in_thread
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.fixes.accept import proposed_annotation
from mtt_tui.formats.files import write_atomically
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.table.names import PREDICTED
from mtt_tui.formats.table.recorded import answer_columns
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.formats.unlabelled import read_unlabelled
from mtt_tui.model import drafts
from mtt_tui.model.answers import Answers, NoAnswer, Prediction, Reading, Stage, Transcript
from mtt_tui.model.cases import PROPOSED, RECORDED, Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.model.rejecting import DEFAULT_REJECT_INTENT, is_fallback_name
from mtt_tui.runs.runner import Runner, Task, run_workers
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import redact
from mtt_tui.workflows.convert import refuse_replacing
from mtt_tui.workflows.engines import open_engines
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.plan import load_training

if TYPE_CHECKING:
    from mtt_tui.diagnosis.topics import Embed, Topic

FEWEST_FOR_TOPICS = 20
_NO_NLU = "no intents or entities were proposed, as NLU has no model. Give it --train FILE or --nlu-engine."
_OLD_ANSWERS = "the log's answers"
_Keep = Callable[[int, Answers], None]


class DraftTruth(Job):
    def __init__(
        self,
        source: Path,
        target: Path,
        options: RunOptions,
        *,
        overwrite: bool = False,
        against: str | None = None,
        embeddings: bool = False,
    ) -> None:
        """`against` names a second NLU engine, or a model's file."""
        super().__init__()
        self.source, self.target, self.overwrite = source, target, overwrite
        self.options = replace(options, truth=target, speak=None, degrade=None)
        self._against, self._embeddings = against, embeddings
        self.rows: list[Case] = []
        self.problems: list[Problem] = []
        self.unanswered = 0

    async def perform(self, listener: Listener) -> None:
        if self.target.suffix.lower() != ".tsv" or self.target.is_dir():
            raise InputError("a draft is a TSV file. Give -o a name that ends in .tsv.", self.target)
        refuse_replacing(self.source, self.target, overwrite=self.overwrite)
        listener.progressed("Reading the source", None)
        self._listener, options, home = listener, layered(self.options).options, self.target.absolute().parent
        with read_as(options):
            data = read_unlabelled(self.source, home, options.audio, language_code(options.language))
            self.problems += data.problems
            self.rows = [_proposed(case) if _is_open(case) else case for case in data.cases]
            self._open = [index for index, case in enumerate(data.cases) if _is_open(case)]
            spec, other, recorded = self._sides(replace(data, path=self.target), home)
            training, others = load_training(spec), load_training(other) if other else None
        language = language_code(spec.scoring.language or (training.language if training else None))
        embed = await in_thread(partial(_embedder, language, listener)) if self._embeddings else None
        home.mkdir(parents=True, exist_ok=True)
        async with open_engines(spec, training, listener.progressed) as engines:
            try:
                if engines.nlu or engines.asr:
                    trained = {sample.intent for sample in training.cases} if training else set()
                    keep = partial(self._propose, spec, trained, _column(drafts.ANSWER, spec, other))
                    await self._ask(engines.runner(spec), spec, "Proposing", keep)
                if other:
                    await self._ask_other(other, others, _column(drafts.AGAINST, other, spec))
                elif recorded and spec.nlu:
                    for index in self._open:
                        answer = self.rows[index].cell(recorded) or DEFAULT_REJECT_INTENT
                        self._set(index, f"{drafts.AGAINST} ({_OLD_ANSWERS})", answer)
                listener.progressed("Finding the topics", None)
                await self._find_topics(training.cases if training else (), embed)
            finally:
                # However the asking ends, what was proposed so far is kept.
                refuse_replacing(self.source, self.target, overwrite=self.overwrite)
                write_atomically(self.target, format_truth(self.rows))
                listener.found_problems(self.problems)
        listener.opened(self.target)

    def _sides(self, data: Dataset, home: Path) -> tuple[RunSpec, RunSpec | None, str | None]:
        """The engine that proposes, and the other side: an engine, or the column of the log's answers."""
        recorded, options, against = answer_columns(data.cases).get(PREDICTED), self.options, self._against
        if against == RECORDED and not recorded:
            raise InputError(
                "no column holds an engine's answers. Name it: --columns predicted=NAME", self.source
            )
        if not against or against == RECORDED:
            return self._spec(options, data, home, is_needed=bool(against)), None, recorded
        named = replace(options, nlu_engine=against, model=None)
        named = (
            replace(options, nlu_engine=None, model=Path(against), train=None)
            if Path(against).is_file()
            else named
        )
        if recorded and not (options.nlu_engine or options.model):
            return self._spec(named, data, home, is_needed=True), None, recorded
        own, other = (self._spec(each, data, home, is_needed=True) for each in (options, named))
        return (
            own,
            replace(other, mode=Mode.NLU, asr=None, scoring=replace(other.scoring, threshold=None)),
            None,
        )

    def _spec(self, options: RunOptions, data: Dataset, home: Path, *, is_needed: bool) -> RunSpec:
        listens = any(not self.rows[index].text.strip() for index in self._open)
        mode = options.mode if options.mode is Mode.ASR else Mode.ASR_NLU if listens else Mode.NLU
        spec = resolve(layered(with_project_model(replace(options, mode=mode, audio=home))), data)
        if is_needed and not spec.nlu:
            raise InputError("--against compares two NLU engines. Leave out --mode asr.")
        if nlu_abilities(spec).learns and not (spec.train or is_needed):
            self.problems.append(Problem("warning", _NO_NLU, str(self.target)))
            return replace(spec, nlu=None)
        return spec

    async def _ask_other(self, spec: RunSpec, training: Dataset | None, column: str) -> None:
        def keep(index: int, answers: Answers) -> None:
            if isinstance(answers.nlu, NoAnswer):
                self._note_unanswered(index, "the second engine gave no answer", answers.nlu)
            elif answers.nlu:
                self._set(index, column, answers.nlu.intent or DEFAULT_REJECT_INTENT)

        async with open_engines(spec, training, self._listener.progressed) as engines:
            await self._ask(engines.runner(spec), spec, "Asking the second engine", keep)

    async def _ask(self, runner: Runner, spec: RunSpec, activity: str, keep: _Keep) -> None:
        gate = runner.nlu_gate
        size = gate.batch_size if gate and not spec.asr else 1
        starts = iter(range(0, len(self._open), size))

        async def work() -> None:
            for start in starts:
                self._listener.progressed(activity, start / len(self._open))
                # An engine that answers without awaiting would otherwise starve signals.
                await asyncio.sleep(0)
                batch = self._open[start : start + size]
                ask_all: Callable[[object], Awaitable[list[Prediction]]]
                ask_all = methodcaller("interpret_all", [self.rows[index].text for index in batch])
                found = await gate.ask(ask_all) if gate and size > 1 else None
                for at, index in enumerate(batch):
                    if isinstance(found, list):
                        keep(index, Answers(nlu=found[at]))
                    else:
                        keep(index, await self._answers(runner, spec, index))

        await run_workers(work, runner.concurrency)

    async def _answers(self, runner: Runner, spec: RunSpec, index: int) -> Answers:
        case, answers = self.rows[index], Answers()
        if spec.asr and not case.text.strip():
            answers = answers.plus(Stage.ASR, await runner.ask(Stage.ASR, Task(index, case), answers))
            case = replace(case, text=_heard(answers))
        if spec.nlu and case.text.strip():
            answers = answers.plus(Stage.NLU, await runner.ask(Stage.NLU, Task(index, case), answers))
        return answers

    def _propose(
        self, spec: RunSpec, trained: set[str | None], column: str, index: int, answers: Answers
    ) -> None:
        case = replace(self.rows[index], text=_heard(answers)) if answers.asr else self.rows[index]
        confidences = [answers.asr.confidence] if isinstance(answers.asr, Transcript) else []
        if isinstance(found := answers.nlu, Prediction):
            intent, confidence = _proposal(found, trained)
            case = replace(
                case, intent=intent, entities=tuple(filter(None, map(proposed_annotation, found.entities)))
            )
            confidences.append(confidence)
        sureness = float(bool(case.text))
        for answer in (answers.asr, answers.nlu):
            if isinstance(answer, NoAnswer):
                self._note_unanswered(index, "nothing was proposed", answer)
                sureness = 0
        rated = [each for each in confidences if each is not None]
        self.rows[index] = case.reviewed(
            f"{PROPOSED} {sureness * math.prod(rated):.2f}" if rated else PROPOSED
        )
        if isinstance(found, Prediction):
            least = spec.scoring.threshold
            is_rejected = least is not None and found.confidence is not None and found.confidence < least
            self._set(index, column, (not is_rejected and found.intent) or DEFAULT_REJECT_INTENT)

    async def _find_topics(self, samples: Sequence[Case], embed: "Embed | None") -> None:
        worded = [index for index in self._open if self.rows[index].text.strip()]
        if len(worded) < FEWEST_FOR_TOPICS:
            return
        rows = [self.rows[index] for index in worded]

        def find() -> "list[Topic]":
            from mtt_tui.diagnosis.topics import find_topics

            return find_topics([row.text for row in rows], list(map(drafts.repeats_of, rows)), samples, embed)

        is_taken = any(name.casefold() == drafts.TOPIC for row in self.rows for name, _ in row.columns)
        column = drafts.OWN * is_taken + drafts.TOPIC
        for rank, topic in enumerate(await in_thread(find), 1):
            for at, closeness in topic.closeness.items():
                self._set(worded[at], column, topic.name)
                self._set(worded[at], drafts.PLACE, str(drafts.Place(rank, topic.kind, closeness)))

    def _set(self, index: int, column: str, cell: str) -> None:
        self.rows[index] = self.rows[index].with_cell(column, cell)

    def _note_unanswered(self, index: int, what: str, answer: NoAnswer) -> None:
        self.unanswered += 1
        self.problems.append(Problem("warning", f"{what}: {answer.reason}", str(self.target), index + 2))


def _is_open(case: Case) -> bool:
    """A row that came with labels keeps them."""
    return not case.intent and case.entities is None


def _proposed(case: Case) -> Case:
    draw = hashlib.blake2b(case.key.encode(), digest_size=5).hexdigest()
    # The letter keeps a spreadsheet from taking it for a number.
    return replace(case := case.reviewed(PROPOSED), columns=(*case.columns, (drafts.DRAW, f"d{draw}")))


def _heard(answers: Answers) -> str:
    return " ".join(answers.asr.text.split()) if isinstance(answers.asr, Transcript) else ""


def _proposal(found: Prediction, trained: set[str | None]) -> tuple[str | None, float | None]:
    """Where the engine fell back, its runner-up: a fallback is no label."""

    def is_label(intent: str | None) -> bool:
        return bool(intent) and (intent in trained or not is_fallback_name(intent or ""))

    if is_label(found.intent):
        return found.intent, found.confidence
    best = next((each for each in found.ranking if is_label(each.intent)), Reading("", 0))
    return best.intent or None, best.confidence if found.intent else found.confidence


def _column(side: str, spec: RunSpec, other: RunSpec | None) -> str:
    """Two engines of one kind are told apart by what they were given."""
    if not (own := spec.nlu):
        return side
    is_twin = other and other.nlu and other.nlu.title == own.title
    return f"{side} ({redact(' '.join(filter(None, (own.title, own.short_target if is_twin else None))))})"


def _embedder(language: str, listener: Listener) -> "Embed":
    from mtt_tui.engines.local_nlu.embeddings import load_for_topics

    return partial(
        load_for_topics(language, listener.progressed).of_texts,
        report=partial(listener.progressed, "Finding the topics"),
    )
