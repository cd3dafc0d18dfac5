"""One case in full."""

from functools import partial

from rich.console import Group
from rich.text import Text

from mtt_tui.model.errors import InputError
from mtt_tui.reports.headline import engine_names
from mtt_tui.reports.styled import QUIET, plain, sign
from mtt_tui.ui import actions
from mtt_tui.ui.fixing import Fixer
from mtt_tui.ui.screens.asking import ask_about
from mtt_tui.ui.screens.dialogs import MessageDialog, lines
from mtt_tui.ui.screens.page import PageScreen
from mtt_tui.ui.widgets.case_detail import case_detail, story_detail
from mtt_tui.ui.widgets.case_list import CaseList
from mtt_tui.workflows.prompting import raw_answer_text


class DetailScreen(PageScreen):
    """Steps through the list that it was opened from, moving that list's cursor."""

    def __init__(self, cases: CaseList) -> None:
        super().__init__()
        self.cases = cases
        self._engines = engine_names(cases.run.summary())
        self.offer(actions.NEXT_FAILURE, partial(self._go_to_failure, 1))
        self.offer(actions.PREVIOUS_FAILURE, partial(self._go_to_failure, -1))
        self.offer(actions.NEXT_CASE, partial(self._step, 1))
        self.offer(actions.PREVIOUS_CASE, partial(self._step, -1))
        self.offer(actions.RAW_ANSWER, self._show_raw)
        self.offer(actions.ASK, lambda: ask_about(self.app, cases.state, cases.position))
        Fixer(self, cases, self.redraw).offer_on_cases()

    def on_resize(self) -> None:
        self._show_case()

    def redraw(self) -> None:
        run, position = self.cases.run, self.cases.position
        if position is None:
            self.dismiss()
            return
        verdict = run.asked_verdict(position)
        status = verdict.outcome.word if verdict else "no answer yet"
        if verdict and verdict.passed_on_fallback:
            status += ", passed on the transcription"
        place = f"  {self.cases.cursor + 1:,} of {self.cases.count:,}"
        title = f"{run.file_of(position)} · line {run.cases[position].line}"
        self.title_bar.show(title, Text.assemble(sign(verdict), f" {status}", (place, QUIET)))
        detail = case_detail(self.cases.state, position, self.size.width - 3, brief=False)
        self.body.update(Group(plain(self._engines, QUIET), "", detail))

    def _step(self, step: int) -> None:
        self.cases.move_to(self.cases.cursor + step)
        self._show_case()

    def _go_to_failure(self, direction: int) -> None:
        self.cases.go_to_failure(direction)
        self._show_case()

    def _show_raw(self) -> None:
        if self.cases.position is None:
            return
        try:
            text = raw_answer_text(self.cases.run.store, self.cases.position)
        except InputError as error:
            self.app.push_screen(MessageDialog("Cannot read the answer", str(error)))
        else:
            self.app.push_screen(PageScreen("Raw answer", lines(text)))

    def _show_case(self) -> None:
        self.redraw()
        self.call_after_refresh(self.page.scroll_to, y=self._first_line(), animate=False)

    def _first_line(self) -> int:
        """A story opens at its first wrong turn, with a little of what led up to it."""
        position = self.cases.position
        if position is None or not self.cases.run.cases[position].story:
            return 0
        lead_up = Group(*story_detail(self.cases.state, position, brief=False)[0])
        console = self.app.console
        return len(
            console.render_lines(lead_up, console.options.update(width=self.size.width - 3, height=None))
        )
