"""Reads and checks everything that a run needs, before any engine starts."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.config.layers import layered, with_early_defaults
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import training_half, with_project_model
from mtt_tui.config.resolve import resolve, resolve_stories
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.registry import abilities_of, engine_class, nlu_abilities
from mtt_tui.engines.voices import voice_of
from mtt_tui.formats.adjmap import parse_adjmap
from mtt_tui.formats.audio.degrading import UNCHANGED, conditions_in
from mtt_tui.formats.audio.folder import find_clip
from mtt_tui.formats.decoding import NOT_UNICODE, read_text
from mtt_tui.formats.lint import lookalike_intents
from mtt_tui.formats.load import load_dataset, nothing_excluded, only_excluded
from mtt_tui.formats.rasa.load import holds_nlu
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.registry import format_of
from mtt_tui.formats.stories.finding import holds_stories
from mtt_tui.formats.stories.live_tests import live_test_files, load_test_cases
from mtt_tui.formats.stories.load import load_stories, story_cases
from mtt_tui.formats.vendors.collector import MIXED_LANGUAGES
from mtt_tui.model.answers import Answers
from mtt_tui.model.cases import TRANSCRIBED, Case, covers
from mtt_tui.model.dataset import Bot, Dataset, StorySet, combined
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.reports.own_files import require_room_for_a_run
from mtt_tui.runs.database import holds_run
from mtt_tui.text.display import counted, did_you_mean, shown_path
from mtt_tui.text.language import language_code
from mtt_tui.text.normalise import text_identity
from mtt_tui.workflows.prompting import prompt_caveats, without_cases
from mtt_tui.workflows.recorded import read_recording, unused_answers, with_own_answers
from mtt_tui.workflows.stories import load_training_bot, training_caveats


@dataclass(frozen=True, slots=True)
class RunPlan:
    spec: RunSpec
    cases: tuple[Case, ...]
    training: Dataset | None
    truth_digest: str
    problems: tuple[Problem, ...]
    options: RunOptions
    stories: StorySet | None = None
    """The truth, where it is stories."""
    bot: Bot | None = None
    """What the built-in baseline learns from, to be tested on them."""
    recorded: tuple[Answers, ...] = ()
    """Each case's answers, where the truth file holds them."""

    @property
    def inputs(self) -> list[Path]:
        spec = self.spec
        named = (spec.truth, spec.train, *spec.more_train, spec.adjmap, spec.domain, self.options.config)
        return [*filter(None, named), *map(Path, {case.source for case in self.cases if case.source})]

    def also_in(self, samples: Sequence[Case]) -> tuple[int, ...]:
        return positions_among(self.cases, samples, language_code(self.spec.scoring.language))


def positions_among(cases: Sequence[Case], samples: Sequence[Case], language: str) -> tuple[int, ...]:
    """Of the cases whose words, once normalised, are those of one of the samples."""
    known = {text_identity(sample.text, language) for sample in samples}
    return tuple(p for p, case in enumerate(cases) if text_identity(case.text, language) in known)


def plan_run(options: RunOptions, truth: Dataset | StorySet | None = None) -> RunPlan:
    """Raises `InputError` for whatever would stop the run. `truth` spares reading the file again."""
    if options.truth is None:
        raise InputError("No truth file was given. Name one: mtt run truth.tsv")
    if options.out:
        refuse_taken_folder(options.out)
    with read_as(with_early_defaults(options)):
        truth = truth or load_truth(options.truth, options.mode)
        if isinstance(truth, Dataset):
            options = with_own_answers(options, truth)
        options = with_project_model(options, truth.mode if isinstance(truth, StorySet) else None)
        plan = _plan_stories(options, truth) if isinstance(truth, StorySet) else _plan_cases(options, truth)
    if options.out:
        require_room_for_a_run(options.out, plan.inputs)
    return plan


def _plan_cases(options: RunOptions, truth: Dataset) -> RunPlan:
    layers = layered(options)
    spec = resolve(layers, truth)
    cases = _cases_to_run(spec, truth)
    problems = (*truth.problems, *lookalike_intents(truth), *layers.problems, *adjmap_warnings(spec))
    if spec.mode.uses_asr:
        spec = _with_speech(spec, layers.options)
    elif options.degrade:
        raise InputError("--degrade changes the clips, and this run has none. Give --mode asr+nlu or asr.")
    if spec.asr and not spec.voice and spec.asr.kind != TRANSCRIBED:
        _require_audio(spec, truth, cases)
    if spec.asr and spec.phrases and not abilities_of("asr", spec.asr).takes_vocabulary:
        message = f'the ASR engine "{spec.asr.title}" takes no vocabulary, so this one is not used.'
        problems += (Problem("warning", message, str(layers.options.vocabulary)),)
        spec = replace(spec, phrases=())
    abilities, recorded = nlu_abilities(spec), tuple[Answers, ...]()
    if not abilities.answers:
        spec, cases, recorded, unread = read_recording(spec, layers.options, cases)
        problems += unread
    problems += unused_answers(spec, truth)
    try:
        training = load_training(spec, truth)
    except InputError as error:
        # Training data that merely lies near the truth file must not stop another engine's run.
        if layers.options.train or abilities.reads_training:
            raise
        training, problems = None, (*problems, _training_warning(error.problem))
    if training:
        own = {_absolute(problem) for problem in truth.problems}
        problems += _of_training(p for p in training.problems if _absolute(p) not in own)
    if (
        training
        and spec.nlu
        and not (layers.options.train or abilities.runs_here or abilities.reads_training)
        and spec.train == training_half(spec.truth)
    ):
        doubt = "the model is taken to have learned from this half alone. If not, name its data with --train."
        problems += (Problem("warning", doubt, shown_path(training.path)),)
    if training and training.language and not spec.scoring.language:
        spec = replace(spec, scoring=replace(spec.scoring, language=training.language))
    spec = as_the_project_says(spec, truth, training)
    problems += _unused_reject_intent(spec, truth)
    if training and abilities.is_prompted:
        whole, training = training, without_cases(spec, training, cases)
        problems += tuple(prompt_caveats(spec, whole, training, cases))
    options = replace(options, project=layers.options.project)
    return RunPlan(spec, cases, training, truth.digest, problems, options, recorded=recorded)


def as_the_project_says(spec: RunSpec, truth: Dataset, training: Dataset | None = None) -> RunSpec:
    """With an export's own fallback intent, and without the entities that it never labels.

    An engine that finds one of those is not wrong, unless the truth does label it.
    """
    names = (
        *truth.unlabelled,
        *(training.unlabelled if training and truth.format == training.format else ()),
    )
    labelled = {entity.name for case in truth.cases for entity in case.entities or ()} if names else ()
    ignored = dict.fromkeys(
        (*spec.scoring.ignore_entities, *(name for name in names if name not in labelled))
    )
    own = truth.reject_intent or (training and training.reject_intent)
    reject = spec.scoring.reject_intent or (
        own if own and any(c.intent == own for c in truth.cases) else None
    )
    return replace(spec, scoring=replace(spec.scoring, ignore_entities=tuple(ignored), reject_intent=reject))


def _unused_reject_intent(spec: RunSpec, truth: Dataset) -> tuple[Problem, ...]:
    """A slip in its name would leave every out-of-scope row scored as an intent."""
    name, labels = spec.scoring.reject_intent, {case.intent for case in truth.cases if case.intent}
    if not name or spec.scoring.adjmap or any(covers(name, label) for label in labels):
        return ()
    message = f"no row has the reject intent {name}, so none is out of scope.{did_you_mean(name, labels)}"
    return (Problem("warning", message, shown_path(truth.path)),)


def load_truth(path: Path, mode: Mode | None) -> Dataset | StorySet:
    """Where no mode says which, a file or folder with both stories and NLU data counts as NLU data.

    Tests that talk to the bot have real effects, so they are taken only where there is nothing else.
    """
    if mode is Mode.CHAT or (
        not mode and live_test_files(path) and not (holds_stories(path) or holds_nlu(path))
    ):
        return load_test_cases(path)
    is_stories = mode.uses_bot if mode else holds_stories(path) and not holds_nlu(path)
    return load_stories(path) if is_stories else load_dataset(path)


def _plan_stories(options: RunOptions, truth: StorySet) -> RunPlan:
    if options.excluded_only:
        raise nothing_excluded(truth.path)
    layers = layered(replace(options, mode=truth.mode))
    spec = resolve_stories(layers, truth)
    assert spec.nlu
    engine_class(spec.mode.engine_role, spec.nlu)
    cases = story_cases(truth)[: spec.limit]
    if not cases:
        errors = listed_errors(truth.problems)
        one, several = spec.mode.nouns
        cause = f"no {one} could be read. Correct them:" if errors else f"it has no {several}. Add some."
        raise InputError(f"Nothing to test: {cause}{errors}", truth.path)
    problems = truth.problems + layers.problems + adjmap_warnings(spec) + training_caveats(spec)
    if bot := load_training_bot(spec):
        found = (*bot.stories.problems, *(bot.nlu.problems if bot.nlu else ()))
        problems += _of_training(p for p in found if p not in problems)
    options = replace(options, project=layers.options.project)
    return RunPlan(spec, cases, None, truth.digest, problems, options, truth, bot)


def adjmap_warnings(spec: RunSpec) -> tuple[Problem, ...]:
    """Raises for a rule that cannot be read."""
    for problem in parse_adjmap(spec.scoring.adjmap, spec.adjmap).problems:
        raise InputError(problem.message, problem.path, problem.line, problem.column)
    return read_text(spec.adjmap).warnings if spec.adjmap else ()


def listed_errors(problems: Sequence[Problem]) -> str:
    return "".join(f"\n{problem}" for problem in problems[:20] if problem.level == "error")


def refuse_taken_folder(folder: Path) -> None:
    if holds_run(folder):
        raise InputError("This folder already holds a run. Give --out another folder.", folder)
    if folder.exists() and not folder.is_dir():
        raise InputError("This is a file. Give --out a folder.", folder)


def load_training(spec: RunSpec, truth: Dataset | None = None) -> Dataset | None:
    """What engines may learn from. Excluded samples are taken out here, before any engine sees them."""
    if spec.train is None:
        if spec.nlu and nlu_abilities(spec).learns:
            raise InputError(
                engine_class("nlu", spec.nlu).NO_TRAINING,
                spec.truth,
            )
        return None
    paths = dict.fromkeys((spec.train, *spec.more_train))
    data = combined([truth if truth and path == spec.truth else load_dataset(path) for path in paths])
    return replace(data, cases=tuple(case for case in data.cases if not case.excluded))


def _cases_to_run(spec: RunSpec, truth: Dataset) -> tuple[Case, ...]:
    rows = (only_excluded(truth) if spec.excluded_only else truth).rows[: spec.limit]
    if rows and all(case.is_unchecked for case in rows):
        command = f"mtt draft {shlex.quote(shown_path(truth.path))}"
        raise InputError(f"Nothing to test: no row is confirmed yet. Review them with: {command}", truth.path)
    # A proposal's labels must not pass for the truth in any count or list of names.
    cases = tuple(replace(c, intent=None, entities=None) if c.is_proposed else c for c in rows)
    if not cases:
        errors = listed_errors(truth.problems)
        cause = "no row could be read. Correct them:" if errors else "the file has no utterances. Add some."
        raise InputError(f"Nothing to test: {cause}{errors}", truth.path)
    if not spec.mode.uses_asr and all(case.intent is None and case.entities is None for case in cases):
        raise InputError(
            "Nothing to test: no row has an intent or an annotation. Label the rows, or use --mode asr.",
            truth.path,
        )
    return cases


def _with_speech(spec: RunSpec, options: RunOptions) -> RunSpec:
    condition, *others = conditions_in(options.degrade) or [UNCHANGED]
    if others:
        raise InputError("A run has one condition. Give one --degrade here, or several to `mtt run`.")
    spec = replace(spec, condition=None if condition == UNCHANGED else condition)
    if not options.speak:
        return spec
    voice = voice_of(options.speak, spec.scoring.language)
    return replace(spec, voice=voice.name, audio=voice.folder)


def _require_audio(spec: RunSpec, truth: Dataset, cases: tuple[Case, ...]) -> None:
    if not (own := format_of(truth)).has_audio:
        raise InputError(
            f"{own.title} names no audio, so it tests NLU only. To test ASR, have it spoken with --speak,"
            " or make a truth TSV of it with `mtt convert` and fill in codedWvnm.",
            truth.path,
        )
    names = [case.audio for case in cases if case.audio]
    if not names:
        raise InputError(
            "No row names an audio file. Fill in codedWvnm, use --speak, or test NLU only.", truth.path
        )
    assert spec.audio
    if not any(find_clip(spec.audio, name) for name in names):
        raise InputError(
            f"No audio was found: the file names {counted(len(names), 'clip')}, such as {names[0]}, and"
            f" {spec.audio} has none of them. Give the audio folder with --audio DIR.",
            truth.path,
        )


def _of_training(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """What changes what is learned: rows that are left out, and text that may be garbled or mixed."""
    told = (p for p in problems if p.level == "error" or p.message.startswith((NOT_UNICODE, MIXED_LANGUAGES)))
    return tuple(_training_warning(problem) if problem.level == "error" else problem for problem in told)


def _training_warning(problem: Problem) -> Problem:
    return replace(problem, level="warning", message=f"Left out of training. {problem.message}")


def _absolute(problem: Problem) -> Problem:
    return replace(problem, path=problem.path and str(Path(problem.path).absolute()))
