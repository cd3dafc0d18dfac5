"""Talking to the running bot, and saving the conversation as a test case."""

import asyncio
from functools import partial
from pathlib import Path

from rich.console import Group, RenderableType
from textual import work
from textual.app import ComposeResult
from textual.widgets import Input, Static

from mtt_tui.config.options import RunOptions
from mtt_tui.engines.base import ChatEngine
from mtt_tui.engines.gate import Gate
from mtt_tui.fixes.live_cases import plan_recording
from mtt_tui.fixes.workspace import SavePlan, write_plan
from mtt_tui.model.answers import StepAnswer
from mtt_tui.model.errors import MttError
from mtt_tui.model.stories import UserTurn
from mtt_tui.reports.styled import BAD, QUIET, WARN, plain
from mtt_tui.runs.chatting import Chat
from mtt_tui.text.display import shown_path, visible
from mtt_tui.text.secrets import redact
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.screens.dialogs import MessageDialog, lines
from mtt_tui.ui.screens.fix_dialogs import SaveDialog
from mtt_tui.ui.screens.form import Field, Form
from mtt_tui.ui.screens.page import Page
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.comparison import chat_lines
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.asking import file_for_new_cases, running_bot


class ChatScreen(OrderlyScreen[Path | None]):
    """Gives the file that a test was last saved to."""

    def __init__(self, options: RunOptions) -> None:
        super().__init__()
        self._options, self._title, self._body = options, TitleBar("Talk to the bot"), Static()
        self._page, self._field = Page(self._body, classes="page"), Input(compact=True, id="trial-input")
        self._page.can_focus = self._field.cursor_blink = False
        self._typed: asyncio.Queue[str | None] = asyncio.Queue()
        """`None` starts a new conversation."""
        self._turns: list[tuple[str, StepAnswer]] = []
        self._bot: ChatEngine | None = None
        self._saved_to: Path | None = None
        self.offer(actions.SEND, self._send)
        self.offer(actions.SAVE_AS_TEST, self._save, lambda: not self._turns)
        self.offer(actions.NEW_CHAT, partial(self._typed.put_nowait, None))
        self.offer(actions.SCROLL_BACK, self._page.scroll_page_up)
        self.offer(actions.SCROLL_ON, self._page.scroll_page_down)
        self.offer(actions.LEAVE_TYPING, lambda: self.dismiss(self._saved_to))

    def compose(self) -> ComposeResult:
        yield from (self._title, self._page, self._field, KeyBar())

    @work
    async def on_mount(self) -> None:
        """Holds the engine open until the screen closes, which cancels this worker."""
        self._field.focus()
        self._show(plain("… Connecting", QUIET))
        try:
            async with running_bot(self._options) as self._bot:
                self._title.show(f"Talk to {self._bot.info.label}")
                while True:
                    await self._converse(Chat(Gate(self._bot)))
        except MttError as error:
            self._show(lines(f"✗ {in_app(redact(str(error)))}", BAD))

    async def _converse(self, chat: Chat) -> None:
        """After a fault it is not known what the bot did, so the conversation cannot go on."""
        self._turns = []
        self._show(plain("Type a message. The bot's actions really run.", WARN))
        while (text := await self._typed.get()) is not None:
            self._show(*chat_lines(text, None))
            try:
                await chat.say(UserTurn(None, text), len(self._turns))
                texts = [*(said for said, _ in self._turns), text]
                self._turns = list(zip(texts, await chat.answers(), strict=True))
            except MttError as error:
                self._show(lines(f"✗ {in_app(redact(str(error)))} ctrl+n starts again.", BAD))
                while await self._typed.get() is not None:
                    pass
                return
            self._show()

    def _show(self, *last: RenderableType) -> None:
        self._body.update(Group(*(line for turn in self._turns for line in chat_lines(*turn)), *last))
        self.call_after_refresh(self._page.scroll_end, animate=False)
        self.refresh_bindings()

    def _send(self) -> None:
        if text := self._field.value.strip():
            self._typed.put_nowait(text)
        self._field.value = ""

    @work
    async def _save(self) -> None:
        def plan(typed: dict[str, str]) -> SavePlan:
            responses = self._bot.responses() if self._bot else ()
            return plan_recording(Path(typed["file"]).expanduser(), typed["name"], self._turns, responses)

        path = self._saved_to or file_for_new_cases(self._options.truth)
        fields = [
            Field("name", self._turns[0][0], "what the test is about"),
            Field("file", shown_path(path), "a file of test_cases, or a new one", path=True),
        ]
        planned = await self.app.push_screen_wait(Form("Save as a test case", fields, plan))
        choice = await self.app.push_screen_wait(SaveDialog(planned)) if planned else False
        if planned and choice:
            try:
                planned.files[0].path.parent.mkdir(parents=True, exist_ok=True)
                self.notify(visible(write_plan(planned, lambda _: None)), markup=False)
                self._saved_to = planned.files[0].path
            except (MttError, OSError) as error:
                self.app.push_screen(MessageDialog("That did not work", str(error)))
