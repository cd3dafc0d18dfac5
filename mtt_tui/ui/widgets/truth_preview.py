"""The start screen's words about a truth file, and about the run that the choices add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path

from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text

from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.config.rasa_project import project_language
from mtt_tui.config.resolve import audio_folder, default_training
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.formats.reading import read_as
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import UTTERANCE_MODES, Mode
from mtt_tui.model.outcomes import Outcome
from mtt_tui.reports.headline import outcome_counts, scored_count
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.runs.history import PastRun
from mtt_tui.text.display import ago, counted, shown_path
from mtt_tui.ui.screens.dialogs import lines
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.plan import RunPlan
from mtt_tui.workflows.preview import Preview, fitted, in_force, read_preview, try_planning

MOST_PROBLEMS = 200
MOST_ROWS = 30
WELCOME = (
    "Pick a truth file on the left, or press / and type its path.\n\n"
    "mtt reads tables, JSON lines, Rasa NLU data and stories, exports of Mix, CLU, LUIS and Dialogflow, "
    "and the layouts of public data sets.\n\n"
    "With only recordings or a list of utterances, press d to draft a truth file.\n\n"
    "To look around first, quit and run: mtt demo"
)


@dataclass(frozen=True, slots=True)
class StartText:
    options: RunOptions
    mode: Mode
    """The one in force, which a config file may have chosen."""
    preview: Preview | None
    body: RenderableType
    choices: RenderableType
    speaks: bool = False
    is_all_learned: bool = False
    """Whether it is in its own training data, with no sample held out."""
    obstacle: str = ""
    """Why it cannot run, if it was read and cannot."""


def look_at(options: RunOptions, known: Preview | None) -> StartText:
    """Reads the truth file unless it is `known`, so it belongs in a thread."""
    body: RenderableType = lines(WELCOME, QUIET)
    planned, is_all_learned, obstacle = None, False, ""
    if options.truth:
        try:
            with read_as(in_force(options)[0]):
                known = known or read_preview(options.truth, options.audio)
        except InputError as error:
            body = lines(
                f"✗ {replace(error.problem, path=shown_path(Path(error.problem.path or options.truth)))}", BAD
            )
        else:
            options = fitted(options, known)
            plan = try_planning(options, known.truth)
            body = _describe_truth(known, plan)
            obstacle = in_app(_elsewhere(plan, known)) if isinstance(plan, InputError) else ""
            is_own = (
                isinstance(plan, RunPlan)
                and plan.spec.train is not None
                and plan.spec.truth.is_relative_to(plan.spec.train)
                and nlu_abilities(plan.spec).learns
            )
            is_all_learned = is_own and not (known.report.excluded or options.speak)
            # The file itself may have chosen the engine, and the mode.
            planned = plan.options if isinstance(plan, RunPlan) and plan.recorded else None
    settled, engines = in_force(planned or options)
    return StartText(
        options,
        settled.mode_in_force,
        known,
        body,
        _describe_choices(settled, engines, known),
        bool(settled.speak),
        is_all_learned,
        obstacle,
    )


def _describe_truth(preview: Preview, plan: RunPlan | InputError) -> RenderableType:
    report = preview.report
    counts = [counted(report.cases, "case"), counted(report.intents, "intent")]
    counts.append(counted(report.entities, "entity", "entities"))
    if preview.dataset is None:
        counts = [counted(report.stories, "story", "stories") if report.stories else counts[0]]
    counts += [f"{report.excluded:,} excluded"] if report.excluded else []
    notes = Table.grid(padding=(0, 1, 0, 0))
    if isinstance(plan, InputError):
        notes.add_row(Text("✗", BAD), plain(f"Cannot run. {in_app(_elsewhere(plan, preview))}", BAD))
    if report.audio_named:
        mark = Text("✓", GOOD) if report.audio_found == report.audio_named else Text("!", WARN)
        notes.add_row(mark, f"audio found for {report.audio_found:,} of {report.audio_named:,}")
    if (
        isinstance(plan, RunPlan)
        and preview.dataset
        and plan.training
        and (seen := len(plan.also_in(plan.training.cases)))
    ):
        all_seen = "every case is also a training sample: a run would measure memory only"
        some_seen = f"also in the training data: {counted(seen, 'case')}"
        notes.add_row(Text("!", WARN), all_seen if seen == len(plan.cases) else some_seen)
    if preview.unsaved:
        said = (
            f"{counted(preview.unsaved, 'edit')} of an earlier run not saved to this file: h lists that run"
        )
        notes.add_row(Text("!", WARN), Text(said, WARN))
    if preview.last_run:
        notes.add_row(Text("·", QUIET), _last_run(preview.last_run))
    if report.problems:
        kinds = ((report.errors, "error"), (len(report.problems) - report.errors, "warning"))
        found = ", ".join(counted(count, kind) for count, kind in kinds if count)
        notes.add_row(Text("✗", BAD) if report.errors else Text("!", WARN), f"{found}: i lists them")
    return Group(Text(" · ".join(counts), "bold"), notes, "", _contents(preview))


def problem_table(problems: Sequence[Problem]) -> Table:
    table = Table.grid(padding=(0, 1, 0, 0))
    for problem in sorted(problems, key=lambda problem: problem.level)[:MOST_PROBLEMS]:
        table.add_row(*_problem_row(problem))
    if len(problems) > MOST_PROBLEMS:
        table.add_row("", Text(f"and {len(problems) - MOST_PROBLEMS:,} more: see `mtt check`", QUIET))
    return table


def _elsewhere(error: InputError, preview: Preview) -> str:
    """The message, with its place only if that is another file."""
    return error.problem.message if error.problem.path == str(preview.truth.path) else str(error)


def _problem_row(problem: Problem) -> tuple[Text, Text]:
    mark = Text("✗", BAD) if problem.level == "error" else Text("!", WARN)
    return mark, Text.assemble(
        (f"line {problem.line}: " if problem.line else "", QUIET), plain(in_app(problem.message))
    )


def _describe_choices(options: RunOptions, engines: Mapping[str, str], preview: Preview | None) -> Table:
    table = Table.grid(padding=(0, 1, 0, 0), expand=True)
    table.add_column(style=f"bold {ACCENT}", width=1)
    table.add_column(style=QUIET, width=9)
    table.add_column(no_wrap=True, ratio=1)
    mode = options.mode_in_force
    why_no_asr = preview and not options.speak and preview.why_no_asr
    modes = Text("  ").join(
        _choice(
            f"({'•' if each is mode else ' '}) {each.title_text}", each is mode, each.uses_asr and why_no_asr
        )
        for each in UTTERANCE_MODES
    )
    ticked = bool(options.excluded_only)
    rows = [("M", "Mode", modes)] if not why_no_asr or mode.uses_asr else []
    if ticked or (preview and not preview.why_no_excluded):
        rows.append(("x", "Samples", _choice(f"[{'x' if ticked else ' '}] Excluded only", ticked, None)))
    rows += [("T", "Training", _training(options, preview))] if mode.uses_nlu else []
    if mode.uses_asr or (preview and preview.report.audio_named):
        rows.append((":", "Audio", _audio(options, preview)))
    rows += [("E", "Engines", _engines(engines, mode)), (":", "Settings", _settings(options, preview))]
    if preview and preview.dataset is None:
        live = Text("Real messages: the bot's actions really run", WARN)
        kind = live if preview.talks_to_the_bot else Text("Stories, turn by turn")
        rows = [(" ", "Mode", kind), ("E", "Bot", plain(engines.get("nlu", "")))]
    for key, label, value in rows:
        value.stylize(Style(meta={"key": key, "label": label}))
        table.add_row(key, label, value)
    return table


def _choice(label: str, chosen: bool, ruled_out: object) -> Text:
    return Text(label, "bold" if chosen else QUIET if ruled_out else "")


def _training(options: RunOptions, preview: Preview | None) -> Text:
    if options.model:
        return plain(f"the model {shown_path(options.model)}")
    path = options.train or (default_training(preview.dataset) if preview and preview.dataset else None)
    if not path:
        return Text("none chosen", QUIET)
    own = preview and path == preview.truth.path and preview.report.excluded
    paths = (path, *(options.more_train or () if options.train else ()))
    return Text.assemble(
        plain(", ".join(map(shown_path, paths))), (", without its excluded samples" if own else "", QUIET)
    )


def _audio(options: RunOptions, preview: Preview | None) -> Text:
    folder = options.audio
    if options.speak and options.mode_in_force.uses_asr:
        return plain(f"synthetic speech, by {options.speak}", WARN)
    if not folder and preview and preview.dataset and preview.report.audio_named:
        folder = audio_folder(options, preview.dataset)
    return plain(f"{shown_path(folder)}/") if folder else Text("none named", QUIET)


def _settings(options: RunOptions, preview: Preview | None) -> Text:
    own = preview.dataset.language if preview and preview.dataset else None
    values = {name: getattr(options, name) or each.in_app[1] for name, each in OPTIONS.items() if each.in_app}
    values["language"] = options.language or own or project_language(options.truth) or "en"
    if not options.mode_in_force.uses_asr:
        del values["channel"]
    if options.degrade:
        values["line"] = ", ".join(options.degrade)
    return Text("  ").join(Text.assemble((f"{name} ", QUIET), plain(value)) for name, value in values.items())


def _engines(engines: Mapping[str, str], mode: Mode) -> Text:
    used = [role for role, in_use in (("nlu", mode.uses_nlu), ("asr", mode.uses_asr)) if in_use]
    return plain(" · ".join(f"{role.upper()} {engines[role]}" for role in used if role in engines))


def _last_run(run: PastRun) -> str:
    when = ago((datetime.now().astimezone() - run.started).total_seconds())
    if run.live or not run.summary or run.summary["not_asked"]:
        return f"last run: {'still going' if run.live else 'unfinished'}, started {when}"
    passed, mode = outcome_counts(run.summary)[Outcome.PASSED], run.record.spec.mode.title_text
    return f"last run: {passed:,} of {scored_count(run.summary):,} passed, {mode}, {when}"


def _contents(preview: Preview) -> Table:
    table = Table.grid(padding=(0, 2, 0, 0), expand=True)
    table.add_column(no_wrap=True, ratio=3)
    table.add_column(style=QUIET, no_wrap=True, ratio=2)
    for text, label in islice(preview.first_rows(), MOST_ROWS):
        table.add_row(plain(text), plain(label))
    return table
