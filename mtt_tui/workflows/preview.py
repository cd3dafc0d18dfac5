"""What the start screen says about a truth file before it is run."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.config.engine_choice import choose_engine
from mtt_tui.config.layers import Role, layered
from mtt_tui.config.options import RunOptions
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.runs.history import PastRun, past_runs
from mtt_tui.workflows.check import CheckReport, check_dataset
from mtt_tui.workflows.engine_setup import describe_engine
from mtt_tui.workflows.plan import RunPlan, plan_run


@dataclass(frozen=True, slots=True)
class Preview:
    dataset: Dataset
    report: CheckReport
    last_run: PastRun | None

    @property
    def intents(self) -> list[tuple[str, int, str]]:
        """Each intent with its count and its first utterance, the most frequent first."""
        counts = Counter(case.intent for case in self.dataset.cases if case.intent)
        examples = {case.intent: case.text for case in reversed(self.dataset.cases)}
        return [(intent, count, examples[intent]) for intent, count in counts.most_common()]

    @property
    def why_no_asr(self) -> str | None:
        if self.dataset.format != "tsv":
            return f"{'A TRSX file' if self.dataset.format == 'trsx' else 'Rasa data'} names no audio"
        if not self.report.audio_named:
            return "No row names an audio file"
        return None if self.report.audio_found else "None of the clips is in the audio folder"

    @property
    def why_no_excluded(self) -> str | None:
        if self.dataset.format != "trsx":
            return "Only a TRSX file has excluded samples"
        return None if self.report.excluded else "This TRSX file excludes no sample"


def preview(truth: Path, audio: Path | None) -> Preview:
    dataset = load_dataset(truth)
    last_run = next((run for run in past_runs() if run.record.spec.truth == truth.absolute()), None)
    return Preview(dataset, check_dataset(dataset, audio, listen=False), last_run)


def try_planning(options: RunOptions, dataset: Dataset) -> RunPlan | InputError:
    try:
        return plan_run(options, dataset)
    except InputError as error:
        return error


def fitted(options: RunOptions, found: Preview) -> RunOptions:
    """Preselect excluded-only where there are excluded samples, since the others would only test memory."""
    if options.excluded_only is None and not found.why_no_excluded:
        return replace(options, excluded_only=True)
    return options


def in_force(options: RunOptions) -> tuple[RunOptions, dict[str, str]]:
    """The options with the config files' defaults, and each role's engine in words."""
    roles: tuple[Role, ...] = ("nlu", "asr")
    try:
        layers = layered(options)
        return layers.options, {role: describe_engine(role, choose_engine(role, layers)) for role in roles}
    except InputError:
        # Planning the run meets the same error, and shows it.
        return options, {}
