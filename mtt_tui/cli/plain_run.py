"""Performs a job with a progress bar on stderr, then prints its summary."""

import argparse
import asyncio
import shlex
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from mtt_tui.cli.output import alike, print_error, print_json, print_note, problem_lines
from mtt_tui.cli.summary import print_findings
from mtt_tui.cli.verbose import listener_for
from mtt_tui.model.errors import Problem
from mtt_tui.reports.overview import Findings
from mtt_tui.runs.collector import collect_seldom
from mtt_tui.text.display import clock, counted, shown_path, visible
from mtt_tui.workflows.background import BackgroundJob, Failed, FoundProblems, Opened, Progressed
from mtt_tui.workflows.gates import exit_status
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.run import AskingJob

MOST_WARNINGS = 10


class ProgressLine(Listener):
    """A bar on a terminal; elsewhere, one line for each step."""

    def __init__(self, job: Job, console: Console) -> None:
        self._job = job
        self._console = console
        self._activity = ""
        self._done: float | None = None

    def progressed(self, activity: str, done: float | None) -> None:
        if activity != self._activity and not self._console.is_terminal:
            with suppress(OSError):
                print_note(activity)
        self._activity, self._done = activity, done

    def noted(self, sentence: str) -> None:
        with suppress(OSError):
            print_note(sentence)

    def found_problems(self, problems: Sequence[Problem]) -> None:
        _print_weightiest(problems)

    def opened(self, folder: Path) -> None:
        if self._job.runner:
            self.progressed("Asking", None)

    def __rich__(self) -> RenderableType:
        done, figures = self._done, ""
        if (runner := self._job.runner) and (activity := runner.activity()).total:
            done, figures = activity.done / activity.total, f"{activity.done:,}/{activity.total:,}"
            if activity.rate and activity.seconds_left is not None:
                figures += f"  {activity.rate:,.1f}/s  {clock(activity.seconds_left)} left"
        line = Table.grid(padding=(0, 2))
        bar = ProgressBar(total=None if done is None else 1, completed=done or 0, width=30)
        line.add_row(Text(visible(self._activity)), bar, figures)
        return line


def _print_weightiest(problems: Sequence[Problem]) -> None:
    lines = problem_lines(problems, alike)
    shown = sum(problem.level == "error" for problem in problems) + MOST_WARNINGS
    for line in lines[:shown]:
        print_note(line)
    if lines[shown:]:
        print_note(f"and {counted(len(lines[shown:]), 'more warning')}; `mtt check` lists all")


def perform(job: Job, listener: Listener | None = None) -> None:
    """A `listener` takes the place of the progress bar."""
    collect_seldom()
    console = Console(stderr=True)
    line = ProgressLine(job, console)
    live = Live(line, console=console, transient=True, redirect_stdout=False, refresh_per_second=8)
    if console.is_terminal and not listener:
        live.start()
    try:
        job.run_to_end(listener or line)
    finally:
        # After a hang-up there is no terminal to tidy.
        with suppress(OSError):
            live.stop()
    if job.stopped_by:
        _die_by(
            job.stopped_by, f"Go on with: {resume_command(job.folder)}" if job.folder else job.AFTER_A_STOP
        )


def run_job(job: AskingJob, args: argparse.Namespace) -> int:
    if args.detach:
        return run_detached(job, as_json=args.json)
    try:
        perform(job, listener_for(args))
    finally:
        if job.result:
            print_findings(job.result, as_json=args.json)
            suggest_resuming(job.result)
    assert job.result
    return exit_status(job.result.overview)


def suggest_resuming(found: Findings) -> None:
    summary = found.overview
    if summary["transactions"]["server_failed"] or summary["asr_errors"]:
        print_note(f"To ask for what has no answer: {resume_command(found.run.folder)}")


def resume_command(folder: Path) -> str:
    return f"mtt resume {shlex.quote(shown_path(folder))}"


def _die_by(cause: signal.Signals, advice: str) -> None:
    """End as the signal would have ended us, so that a calling script stops too."""
    with suppress(OSError):
        print_note(f"Stopped. {advice}".strip())
        sys.stderr.flush()
    signal.signal(cause, signal.SIG_DFL)
    signal.raise_signal(cause)


def run_detached(job: Job, *, as_json: bool) -> int:
    """See the job safely started, then leave it to run without a terminal."""
    return asyncio.run(_start(BackgroundJob(job), as_json))


async def _start(job: BackgroundJob, as_json: bool) -> int:
    last_activity = ""
    while event := await job.next_event():
        match event:
            case Progressed(activity) if activity != last_activity:
                print_note(last_activity := activity)
            case FoundProblems(problems):
                _print_weightiest(problems)
            case Failed(message, exit_status):
                print_error(message)
                return exit_status
            case Opened(folder):
                job.order("detach")
                print_note(f"Running on. Watch it with: mtt open {shlex.quote(shown_path(folder))}")
                if as_json:
                    print_json({"run": str(folder), "detached": True})
                else:
                    print(folder)
                break
    return 0
