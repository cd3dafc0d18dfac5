"""What the start screen says about a truth file before it is run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Role, layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import with_project_model
from mtt_tui.fixes.stranded import stranded_edits
from mtt_tui.formats.registry import format_of
from mtt_tui.model.dataset import Dataset, StorySet
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import Story, UserTurn
from mtt_tui.runs.history import PastRun, past_runs
from mtt_tui.runs.scored import judged_anew
from mtt_tui.workflows.check import CheckReport, check_dataset, check_file
from mtt_tui.workflows.engine_setup import describe_engine
from mtt_tui.workflows.plan import RunPlan, load_truth, plan_run


@dataclass(frozen=True, slots=True)
class Preview:
    truth: Dataset | StorySet
    report: CheckReport
    last_run: PastRun | None
    unsaved: int = 0
    """Edits of this file that an earlier run still holds."""

    @property
    def dataset(self) -> Dataset | None:
        return self.truth if isinstance(self.truth, Dataset) else None

    @property
    def talks_to_the_bot(self) -> bool:
        return isinstance(self.truth, StorySet) and self.truth.mode is Mode.CHAT

    def first_rows(self) -> Iterator[tuple[str, str]]:
        """Each sentence with its intent, or each conversation's name with its first message."""
        if isinstance(self.truth, StorySet):
            return map(_story_row, self.truth.stories)
        return ((case.text or case.audio, case.intent or "") for case in self.truth.rows)

    @property
    def why_no_asr(self) -> str | None:
        if not (self.dataset and format_of(self.dataset).has_audio):
            return f"{format_of(self.dataset).title if self.dataset else 'Rasa data'} names no audio"
        if not self.report.audio_named:
            return "No row names an audio file"
        return None if self.report.audio_found else "None of the clips is in the audio folder"

    @property
    def why_no_excluded(self) -> str | None:
        if not (self.dataset and format_of(self.dataset).has_excluded):
            return f"{format_of(self.dataset).title if self.dataset else 'Rasa data'} excludes no sample"
        return None if self.report.excluded else "This file excludes no sample"


def read_preview(truth: Path, audio: Path | None) -> Preview:
    last_run = next((run for run in past_runs() if run.record.spec.truth == truth.absolute()), None)
    last_run = last_run and judged_anew(last_run)
    content, (_, unsaved) = load_truth(truth, None), stranded_edits(truth) or (None, 0)
    if isinstance(content, StorySet):
        return Preview(content, check_file(truth), last_run, unsaved)
    return Preview(content, check_dataset(content, audio, listen=False), last_run, unsaved)


def _story_row(story: Story) -> tuple[str, str]:
    turns = [step for step in story.steps if isinstance(step, UserTurn)]
    return story.name, (turns[0].text or f"/{turns[0].intent}") if turns else ""


def try_planning(options: RunOptions, truth: Dataset | StorySet) -> RunPlan | InputError:
    try:
        return plan_run(options, truth)
    except InputError as error:
        return error


def fitted(options: RunOptions, found: Preview) -> RunOptions:
    """Preselect excluded-only where there are excluded samples, since the others would only test memory."""
    if options.excluded_only is None and not found.why_no_excluded:
        return replace(options, excluded_only=in_force(options)[0].excluded_only is not False)
    return options


def in_force(options: RunOptions) -> tuple[RunOptions, dict[str, str]]:
    """The options with the config files' defaults, and each role's engine in words."""
    roles: tuple[Role, ...] = ("nlu", "asr")
    try:
        layers = layered(with_project_model(options))
        return layers.options, {role: describe_engine(role, choose_engine(role, layers)) for role in roles}
    except InputError:
        # Planning the run meets the same error, and shows it.
        return options, {}
