"""`mtt test` on one model: ordinary runs, with Rasa's files."""

from dataclasses import replace
from pathlib import Path
from typing import Self

from mtt_tui.config.layers import with_early_defaults
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import (
    DATA,
    require_meant_model,
    stories_for_core,
    with_rasa_defaults,
    with_story_defaults,
)
from mtt_tui.engines.base import DialogueEngine, EngineInfo, NluEngine
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.reading import read_as
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.rasa.files import RasaFileOptions
from mtt_tui.reports.rasa.folder import refuse_inputs_in_results, require_results_folder
from mtt_tui.reports.rasa.of_run import request_files
from mtt_tui.runs.store import RunStore
from mtt_tui.workflows.engines import Engines, open_engines
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.not_run import TESTS, TestFile, tests_in
from mtt_tui.workflows.plan import RunPlan
from mtt_tui.workflows.run import NewRun, Prepared, prepare
from mtt_tui.workflows.stories import request_story_files

NLU_METRIC = "nlu."
"""In a test of the whole bot, this begins the metrics of the NLU evaluation."""


class _Evaluation(NewRun):
    """`out` gets Rasa's files. The run itself goes to `options.out`, or else under `.mtt/runs`."""

    def __init__(self, options: RunOptions, files: RasaFileOptions, out: Path) -> None:
        super().__init__(options)
        self.files, self.out = files, out
        self.searches = options.truth is None
        """Whether it is for mtt to find the project's tests."""

    def adapted(self, plan: RunPlan) -> RunPlan:
        refuse_inputs_in_results(self.out, plan.inputs)
        return plan

    def created(self, store: RunStore, plan: RunPlan) -> None:
        if plan.stories:
            request_story_files(store, self.out, plan.stories.format, self.files)
        else:
            request_files(store, self.out, self.files)

    def not_run(self, plan: RunPlan) -> list[TestFile]:
        """Of conversations. NLU data is another command's to test."""
        truth = plan.spec.truth
        return [
            each
            for each in tests_in(TESTS if self.searches else truth)
            if each.kind == "test_cases" or (each.kind == "stories" and not each.is_within(truth))
        ]


class EvaluateNlu(_Evaluation):
    def not_run(self, plan: RunPlan) -> list[TestFile]:
        return [each for each in tests_in(plan.spec.truth) if each.kind == "cases"]

    async def perform(self, listener: Listener) -> None:
        require_results_folder(self.out)
        self.options = with_rasa_defaults(replace(self.options, rasa_view=True))
        await super().perform(listener)


class EvaluateStories(_Evaluation):
    async def perform(self, listener: Listener) -> None:
        require_results_folder(self.out)
        truth = self.options.truth or stories_for_core()
        self.training_stands_in = self.searches and truth == DATA
        self.options = with_story_defaults(replace(self.options, truth=truth))
        await super().perform(listener)


class EvaluateBot(_Evaluation):
    """Two runs on one start of the bot: its stories, then its NLU on `nlu_data`, by default `data/`."""

    def __init__(self, options: RunOptions, nlu_data: Path | None, files: RasaFileOptions, out: Path) -> None:
        super().__init__(options, files, out)
        self.nlu_data = nlu_data
        self.results: dict[Mode, Findings] = {}

    async def perform(self, listener: Listener) -> None:
        require_results_folder(self.out)
        options = with_early_defaults(with_story_defaults(self.options))
        if options.has_gates:
            require_meant_model(options)
        self._for_nlu = nlu_options(options)
        stories = prepare(own_gates(options, of_nlu=False), listener)
        self.adapted(stories.plan)
        nlu = self._prepare_nlu(stories.plan, listener)
        async with open_engines(stories.plan.spec, None, listener.progressed, stories.plan.bot) as engines:
            assert engines.bot
            if nlu and not engines.bot.has_nlu:
                nlu = None
                self._skip_nlu(InputError("the model has no NLU part."), listener)
            await self.carry_out(stories, engines, listener)
            if nlu:
                await self.carry_out(nlu, Engines(_NluOfBot(engines.bot), None), listener)

    def not_run(self, plan: RunPlan) -> list[TestFile]:
        if plan.stories:
            return super().not_run(plan)
        found = (each for each in tests_in(TESTS) if each.kind in ("NLU data", "cases"))
        return [] if self.nlu_data else list(found)

    def report(self, folder: Path, listener: Listener) -> None:
        super().report(folder, listener)
        assert self.result
        self.results[self.result.run.record.spec.mode] = self.result

    def _prepare_nlu(self, stories: RunPlan, listener: Listener) -> Prepared | None:
        learned = stories.bot.nlu if stories.bot else None
        train, more = (learned.path, learned.other_paths) if learned else (None, None)
        options = replace(self._for_nlu, truth=self.nlu_data or DATA, train=train, more_train=more)
        try:
            if stories.bot and not learned:
                raise InputError("the bot has no NLU data to learn from.")
            with read_as(options):
                truth = load_dataset(self.nlu_data or DATA)
        except InputError as error:
            self._skip_nlu(error, listener)
            return None
        return prepare(options, listener, truth)

    def _skip_nlu(self, cause: InputError, listener: Listener) -> None:
        """What the user asked for by name is never passed over."""
        problem = replace(
            cause.problem, level="warning", message=f"NLU is not evaluated: {cause.problem.message}"
        )
        if self.nlu_data or self._for_nlu.has_gates or cause.problem.line:
            raise InputError(f"NLU cannot be evaluated: {cause.problem.message}", problem.path, problem.line)
        listener.found_problems([problem])


class _NluOfBot(NluEngine):
    """The NLU side of a bot that is open already."""

    def __init__(self, bot: DialogueEngine) -> None:
        self._bot = bot
        self.settings, self.limits, self.info = bot.settings, bot.limits, bot.nlu_info

    async def __aenter__(self) -> Self:
        return self

    async def info_now(self) -> EngineInfo:
        now = await self._bot.info_now()
        return self.info if now.model == self._bot.info.model else now

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        return await self._bot.interpret(text)


def own_gates(options: RunOptions, *, of_nlu: bool) -> RunOptions:
    under, over = (
        tuple(gate.removeprefix(NLU_METRIC) for gate in gates or () if gate.startswith(NLU_METRIC) == of_nlu)
        for gates in (options.fail_under, options.fail_over)
    )
    return replace(options, fail_under=under, fail_over=over)


def nlu_options(options: RunOptions) -> RunOptions:
    gated = own_gates(options, of_nlu=True)
    return replace(
        gated, mode=Mode.NLU, rasa_view=True, baseline=(), fail_if_worse=(), limit=None, e2e=None, domain=None
    )
