"""The parts of a screen that steer a job, follow its run as it grows, and ask again."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.engines.recorded import NOT_ASKABLE
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Status
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.history import experiment_of
from mtt_tui.runs.lock import FILE_NAME as LOCK_NAME
from mtt_tui.runs.lock import stop_writer
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, shown_path
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.screens.dialogs import MenuDialog, MessageDialog
from mtt_tui.ui.screens.launch import LaunchDialog, may_start
from mtt_tui.workflows.background import BackgroundJob, Failed
from mtt_tui.workflows.reopening import unstored_secrets
from mtt_tui.workflows.resume import Resume, Selection
from mtt_tui.workflows.trust import SetUp

SECONDS_BETWEEN_LOOKS = 0.1


class Steering:
    """Pauses, cancels and detaches the job of a run or an experiment."""

    def __init__(
        self,
        screen: OrderlyScreen[None],
        folder: Path,
        is_live: Callable[[], bool],
        on_pause: Callable[[], None] = lambda: None,
    ) -> None:
        self._screen, self._folder, self._is_live, self._on_pause = screen, folder, is_live, on_pause
        self.job: BackgroundJob | None = None
        """`None` for one that this app did not start."""
        self.paused = False
        screen.offer(actions.PAUSE, self._pause, self._is_not_ours)
        screen.offer(actions.CANCEL_RUN, self._cancel, lambda: not is_live())
        screen.offer(actions.DETACH, self._detach, self._is_not_ours)

    def take(self, job: BackgroundJob | None) -> None:
        self.job = job
        if job:
            self._screen.run_worker(self._report_failure(job))

    def leave(self) -> None:
        if self.job and self._is_live():
            self._screen.notify("The run is still going. Cancel it with c, or press : and type detach.")
        else:
            self._screen.dismiss()

    def _is_not_ours(self) -> object:
        return not self._is_live() or (self.job is None and "Another process has this run; c stops it.")

    async def _report_failure(self, job: BackgroundJob) -> None:
        while event := await job.next_event():
            if isinstance(event, Failed):
                self._screen.app.push_screen(MessageDialog("The run stopped", event.message))

    def _pause(self) -> None:
        assert self.job
        self.paused = not self.paused
        self.job.order("pause" if self.paused else "go")
        self._on_pause()

    def _cancel(self) -> None:
        self.paused = False
        if self.job:
            self.job.order("stop")
        elif not stop_writer(self._folder):
            self._screen.notify("Another user, machine or program is running this. Stop it there.")

    def _detach(self) -> None:
        assert self.job
        self.job.order("detach")
        self.job, self.paused = None, False
        self._screen.refresh_bindings()
        self._screen.notify("Detached: the run goes on if you quit. Come back to it with mtt open.")


class RunFollower:
    """Reads the run from its store, so a run of our own and one from another terminal are shown alike."""

    def __init__(
        self,
        screen: OrderlyScreen[None],
        state: RunState,
        flags: RunOptions,
        position: Callable[[], int | None],
    ) -> None:
        """`position` gives the case under the cursor."""
        self._screen, self._state, self._run = screen, state, state.run
        self._flags, self._position = flags, position
        self.steering = Steering(screen, state.run.folder, lambda: state.run.live)
        screen.offer(
            actions.ASK_AGAIN,
            lambda: screen.run_worker(self._ask_again(), group="ask again", exclusive=True),
            self._why_not_asked,
        )

    def _why_not_asked(self) -> object:
        if not nlu_abilities(self._run.record.spec).answers:
            return NOT_ASKABLE
        return "The run is still going." if self._run.live else experiment_of(self._run.folder)

    def follow(self, job: BackgroundJob | None) -> None:
        self.steering.take(job)
        self._screen.run_worker(self._watch(), group="run", exclusive=True)

    async def _watch(self) -> None:
        run, screen = self._run, self._screen
        while True:
            try:
                news = await asyncio.to_thread(run.read_news)
            except InputError as error:
                run.live = False
                self._state.on_change(())
                gone = (
                    f"The run's folder is gone: {shown_path(run.folder)}. What you see was read before that."
                )
                fault = str(error) if holds_run(run.folder) else gone
                screen.app.push_screen(MessageDialog("Cannot read the run", fault))
                return
            was_live = run.live
            if news.live != was_live or news.activity != run.activity or news.changes:
                run.apply(news)
                self._state.on_answers(news.changes.keys())
            if run.live != was_live:
                screen.refresh_bindings()
            if was_live and not run.live and not self.steering.job and (run.folder / LOCK_NAME).exists():
                gone = "Its process is gone, without having ended it. Answers so far are kept: r resumes it."
                screen.app.push_screen(MessageDialog("The run stopped", gone))
            if not run.live:
                return
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def _ask_again(self) -> None:
        run, app = self._run, self._screen.app
        offers = _rerun_offers(run, self._position())
        menu = MenuDialog("Ask again", {key: label for key, (label, _) in offers.items()})
        if not (key := await app.push_screen_wait(menu)):
            return
        if not await may_start(app, SetUp.of_run(run.record.spec, run.record.options)):
            return
        job = Resume(run.folder, unstored_secrets(run.record, self._flags), offers[key][1])
        if launched := await app.push_screen_wait(LaunchDialog("Asking again", job)):
            run.record = run.store.record()
            self.follow(launched[0])


def _rerun_offers(run: ScoredRun, position: int | None) -> dict[str, tuple[str, Selection]]:
    summary = run.summary()
    counts = summary["transactions"]
    errors = counts["server_failed"] - run.unasked + summary["asr_errors"]
    offers: dict[str, tuple[str, Selection]] = {}
    if run.unasked:
        offers["r"] = ("resume: everything that has no answer", "unanswered")
    if errors > 0:
        offers["e"] = ("the errors", "errors")
    if counts["failed"]:
        failed = (p for p, verdict in enumerate(run.verdicts) if verdict and verdict.status is Status.FAILED)
        offers["f"] = (f"the {counted(counts['failed'], 'failure')}", tuple(failed))
    if position is not None:
        offers["t"] = (f"this row: {run.cases[position].text[:50]}", (position,))
    return offers
