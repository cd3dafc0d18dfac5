"""Asking an engine outside a run: one sentence, one clip, or a conversation."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Role, layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import find_rasa_project, with_project_model
from mtt_tui.config.resolve import default_training
from mtt_tui.config.spec import EngineSpec, RunSpec
from mtt_tui.diagnosis.nearest import NEIGHBOURS, Neighbour
from mtt_tui.engines.base import AsrEngine, ChatEngine, Engine, EngineContext, NluEngine, Progress
from mtt_tui.engines.gate import Gate
from mtt_tui.engines.registry import (
    abilities_of,
    chat_engine,
    engine_class,
    nlu_abilities,
    opened,
)
from mtt_tui.engines.settings import PRICE_SETTINGS
from mtt_tui.fixes.accept import proposed_annotation
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.training_files import Elsewhere, TrainingFiles
from mtt_tui.fixes.workspace import SavePlan
from mtt_tui.formats.audio.wav import read_clip
from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.stories.live_tests import live_test_files
from mtt_tui.model.answers import Answer, NoAnswer, Prediction
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import EngineError, InputError, MttError
from mtt_tui.model.modes import Mode
from mtt_tui.runs.history import experiment_of
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import redact
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.not_run import TESTS
from mtt_tui.workflows.plan import load_training
from mtt_tui.workflows.reopening import respecified, unstored_secrets

if TYPE_CHECKING:
    from mtt_tui.text.text_index import TextIndex

_SILENCE = Clip(Path("silence.wav"), bytes(16_000), 16_000)


class Trial:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        abilities = engine.abilities(engine.spec)
        is_priced = abilities.is_prompted or any(engine.settings[each.name] for each in PRICE_SETTINGS)
        self.is_free = isinstance(engine, NluEngine) and not is_priced
        training = engine.context.training
        own = engine.training_samples if isinstance(engine, NluEngine) else ()
        self.samples = own or (training.cases if training else ())

    def nearest(self, text: str) -> list[Neighbour]:
        """Slow at first, so it belongs in a thread."""
        found = next(self._index.search([text], NEIGHBOURS)) if self.samples else []
        return [Neighbour(self.samples[index], similarity) for index, similarity in found]

    @cached_property
    def _index(self) -> "TextIndex":
        from mtt_tui.text.text_index import TextIndex

        return TextIndex([sample.text for sample in self.samples])

    async def probe(self) -> Answer:
        """One harmless request, since many services accept a connection and refuse only the first call."""
        return await self._answer("hello" if isinstance(self.engine, NluEngine) else _SILENCE)

    async def ask(self, typed: str) -> Answer:
        """`typed` is a sentence for NLU, and a clip's path for ASR."""
        try:
            return await self._answer(typed if isinstance(self.engine, NluEngine) else read_clip(Path(typed)))
        except MttError as error:
            return NoAnswer(redact(str(error)))

    async def _answer(self, request: str | Clip) -> Answer:
        # A gate of its own for each request, so that earlier failures do not count against it.
        if isinstance(request, str):
            assert isinstance(self.engine, NluEngine)
            return await Gate(self.engine).ask(lambda engine: engine.interpret(request))
        assert isinstance(self.engine, AsrEngine)
        return await Gate(self.engine).ask(lambda engine: engine.recognise(request), request.seconds)


@asynccontextmanager
async def trial(role: Role, options: RunOptions, progress: Progress) -> AsyncIterator[Trial]:
    engine = await asyncio.to_thread(_engine, role, options, progress)
    engine.settings["retries"] = 0
    async with opened(engine):
        yield Trial(engine)


def options_of_run(run: ScoredRun, flags: RunOptions) -> RunOptions:
    """Those that start the run's own engine again, with its training data as that is now."""
    if not nlu_abilities(run.record.spec).answers or experiment_of(run.folder):
        raise InputError("This run has no engine to ask: its answers were recorded, or its model is gone.")
    spec, options = respecified(run.record, unstored_secrets(run.record, flags), speech=False)
    return replace(options, train=None if options.model else spec.train, language=spec.scoring.language)


class AskOnce(Job):
    answer: Prediction
    engine: str
    nearest: list[Neighbour]

    def __init__(self, text: str, options: RunOptions) -> None:
        super().__init__()
        self._text, self._options = text, options

    async def perform(self, listener: Listener) -> None:
        if not self._text.strip():
            raise InputError("There is nothing to ask. Give a sentence, in quotes.")
        async with trial("nlu", self._options, listener.progressed) as found:
            answer = await found.ask(self._text)
            if not isinstance(answer, Prediction):
                raise EngineError(answer.reason if isinstance(answer, NoAnswer) else "No answer.")
            self.answer, self.engine, self.nearest = (
                answer,
                found.engine.info.label,
                found.nearest(self._text),
            )


def plan_new_test(truth: Path, options: RunOptions, answer: Prediction, intent: str) -> SavePlan:
    """The entities that the engine found go along only with its own intent."""
    found = tuple(filter(None, map(proposed_annotation, answer.entities)))
    case = Case(answer.text, intent, found if intent == answer.intent else None)
    files = TrainingFiles([truth], options, Elsewhere(truth, False, options.language))
    dataset = files.datasets[0]
    case = replace(case, excluded=format_of(dataset).has_excluded)
    if any(each.text == case.text for each in dataset.cases):
        raise InputError(f"{truth.name} has this sentence already.")
    plan = files.plan(Lesson("", (with_offsets(case, language_code(options.language)),)))
    if any(change.created for change in plan.files):
        raise InputError("mtt cannot add this row to this file. Add it by hand.", truth)
    return replace(plan, note="It is tested from the next run on.")


def _engine(role: Role, options: RunOptions, progress: Progress) -> Engine:
    # With no truth file, the project is the one in the working directory.
    place = options.truth or Path("ask")
    layers = layered(with_project_model(replace(options, truth=place), Mode.NLU))
    spec, training = choose_engine(role, layers), None
    if role == "nlu":
        try:
            with read_as(layers.options):
                training = _training(layers.options, spec, place)
        except InputError:
            # Other engines' data only shows the nearest samples.
            if abilities_of(role, spec).reads_training:
                raise
    language = layers.options.language or (training.language if training else None)
    return engine_class(role, spec)(spec, EngineContext(language, training, progress))


def _training(options: RunOptions, spec: EngineSpec, place: Path) -> Dataset | None:
    is_own = place.suffix.lower() in (".trsx", ".zip") and not options.train
    train = options.train or default_training(load_dataset(place) if is_own else Dataset(place, "tsv", ()))
    return load_training(RunSpec(place, nlu=spec, train=train, more_train=options.more_train or ()))


@asynccontextmanager
async def running_bot(options: RunOptions) -> AsyncIterator[ChatEngine]:
    layers = layered(with_project_model(replace(options, truth=options.truth or Path()), Mode.CHAT))
    bot = chat_engine(choose_engine("nlu", layers), EngineContext(layers.options.language))
    async with opened(bot):
        yield bot


def file_for_new_cases(truth: Path | None) -> Path:
    with suppress(InputError):
        if truth and truth.is_file() and live_test_files(truth):
            return truth
    return (find_rasa_project(truth) or Path()) / TESTS / "e2e_test_cases.yml"
