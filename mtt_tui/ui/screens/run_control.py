"""The half of the run screen that follows a run as it grows, and asks again."""

import asyncio
from collections.abc import Collection
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType

from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Status
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.history import experiment_of
from mtt_tui.runs.lock import FILE_NAME as LOCK_NAME
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, shown_path
from mtt_tui.ui.screens.dialogs import MenuDialog, MessageDialog
from mtt_tui.ui.screens.launch import LaunchDialog
from mtt_tui.ui.screens.steering import SteeringScreen
from mtt_tui.ui.screens.trust import may_start
from mtt_tui.workflows.background import BackgroundJob
from mtt_tui.workflows.reopening import unstored_secrets
from mtt_tui.workflows.resume import Resume, Selection
from mtt_tui.workflows.trust import SetUp

SECONDS_BETWEEN_LOOKS = 0.1


class RunControl(SteeringScreen):
    """Reads the run from its store, so a run of our own and one from another terminal are shown alike."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "r",
            "ask_again",
            "ask again",
            tooltip="Resume, or ask again about this row, the failures or the errors",
        ),
    ]

    def __init__(self, folder: Path, job: BackgroundJob | None, flags: RunOptions | None) -> None:
        super().__init__(folder, job, flags)
        self.run: ScoredRun | None = None

    def run_changed(self, positions: Collection[int]) -> None:
        raise NotImplementedError

    def current_position(self) -> int | None:
        raise NotImplementedError

    def follow(self, run: ScoredRun) -> None:
        self.run = run
        self._watch_run(run)
        if self.job:
            self.report_failure(self.job)

    @property
    def live(self) -> bool:
        return bool(self.run and self.run.live)

    def folder_fault(self) -> str | None:
        if holds_run(self.folder):
            return None
        return f"The run's folder is gone: {shown_path(self.folder)}. What you see was read before that."

    def why_not(self, key: str) -> str | None:
        if key != "r":
            return super().why_not(key)
        return (
            "The run is still going."
            if self.live
            else "A fold's model is gone. Resume its experiment instead."
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "ask_again":
            # The model of a fold or cell is gone; its experiment is what resumes.
            return not self.live and not experiment_of(self.folder)
        return super().check_action(action, parameters)

    @work(group="run", exclusive=True)
    async def _watch_run(self, run: ScoredRun) -> None:
        while True:
            try:
                news = await asyncio.to_thread(run.read_news)
            except InputError as error:
                run.live = False
                self.run_changed(())
                self.refresh_bindings()
                self.app.push_screen(MessageDialog("Cannot read the run", self.folder_fault() or str(error)))
                return
            was_live = run.live
            if news.live != was_live or news.activity != run.activity or news.changes:
                run.apply(news)
                self.run_changed(news.changes.keys())
            if run.live != was_live:
                self.refresh_bindings()
            if was_live and not run.live and not self.job and (self.folder / LOCK_NAME).exists():
                gone = "Its process is gone, without having ended it. Answers so far are kept: r resumes it."
                self.app.push_screen(MessageDialog("The run stopped", gone))
            if not run.live:
                return
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    @work(exclusive=True, group="ask again")
    async def action_ask_again(self) -> None:
        assert self.run
        offers = _rerun_offers(self.run, self.current_position())
        menu = MenuDialog("Ask again", {key: label for key, (label, _) in offers.items()})
        if not (key := await self.app.push_screen_wait(menu)):
            return
        if not await may_start(self.app, SetUp.of_run(self.run.record.spec, self.run.record.options)):
            return
        job = Resume(self.folder, unstored_secrets(self.run.record, self.flags), offers[key][1])
        if launched := await self.app.push_screen_wait(LaunchDialog("Asking again", job)):
            self.job = launched[0]
            self.run.record = self.run.store.record()
            self.follow(self.run)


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
