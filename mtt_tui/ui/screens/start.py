"""The start screen: pick a truth file, choose how to run it, and run."""

import asyncio
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.events import Click
from textual.screen import Screen
from textual.widgets import Static

from mtt_tui.config.options import RunOptions
from mtt_tui.config.remembered import remember, with_remembered_choices
from mtt_tui.model.answers import UTTERANCE_MODES, Mode
from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import BAD, QUIET
from mtt_tui.runs.history import shown_path
from mtt_tui.text.display import visible
from mtt_tui.ui.screens.dialogs import MessageDialog, PathDialog, lines
from mtt_tui.ui.screens.engines import EnginesScreen
from mtt_tui.ui.screens.history import HistoryScreen
from mtt_tui.ui.screens.stored import screen_for
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.file_browser import FileBrowser
from mtt_tui.ui.widgets.row_list import RowList
from mtt_tui.ui.widgets.truth_preview import describe_choices, describe_truth
from mtt_tui.workflows.job import Job
from mtt_tui.workflows.preview import Preview, fitted, in_force, preview, try_planning

WELCOME = (
    "Pick a truth file on the left, or press o and type its path.\n\n"
    "mtt reads a truth TSV, a Mix project (.trsx) and Rasa NLU data.\n\n"
    "To look around first, quit and run: mtt demo"
)
SECONDS_BEFORE_READING = 0.05


class StartScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "run", "run", tooltip="Run the truth file"),
        Binding("enter", "enter", show=False, tooltip="Open the folder, or run the file"),
        Binding("backspace,left", "parent", show=False, priority=True, tooltip="Go to the folder above"),
        Binding("o,slash", "type_path", "open path", tooltip="Type the path of a truth file"),
        Binding("m", "mode", "mode", tooltip="Switch between NLU only, ASR+NLU and ASR only"),
        Binding("x", "excluded", "excluded", tooltip="Test only a TRSX's excluded samples, or all"),
        Binding("t", "training", "training", tooltip="Choose what the built-in baseline learns from"),
        Binding("a", "audio", "audio", tooltip="Choose the audio folder"),
        Binding("e", "engines", "engines", tooltip="Choose, set up and try engines"),
        Binding("v", "evaluate", "evaluate", tooltip="Cross-validate, compare pipelines, or split the file"),
        Binding("h", "history", "history", tooltip="List earlier runs"),
    ]

    def __init__(self, flags: RunOptions, run_folder: Path | None) -> None:
        super().__init__()
        self._flags = replace(flags, truth=flags.truth and _absolute(flags.truth))
        self._run_folder = run_folder
        self.options = self._flags
        self.preview: Preview | None = None
        self.files = FileBrowser()
        self._settled = asyncio.Event()
        """Set while the preview matches the options, which the toggles and `r` wait for."""

    def compose(self) -> ComposeResult:
        yield TitleBar("New run")
        with Horizontal(id="start-panes"):
            yield self.files
            yield VerticalScroll(Static(id="preview-text"), id="preview", classes="box")
        yield Static(id="choices")
        yield KeyBar()

    def on_mount(self) -> None:
        if self._flags.truth:
            self._go_to(self._flags.truth)
        else:
            self.files.browse(Path.cwd())
            if self.files.entry.kind != "file":
                self.files.select_recent()
            self.file_highlighted()
        self._show_run(self._run_folder, self._flags.truth)

    @on(RowList.Moved)
    def file_highlighted(self) -> None:
        entry = self.files.entry
        self._choose(entry.path if entry.kind == "file" else None)

    @on(Click, "#choices")
    def choice_clicked(self, event: Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

    async def action_enter(self) -> None:
        if self.files.entry.kind == "file":
            self.action_run()
        elif self.files.entry.label == "../":
            self.action_parent()
        else:
            self.files.browse(self.files.entry.path)
            self.file_highlighted()

    def action_parent(self) -> None:
        self.files.browse(self.files.folder.parent, self.files.folder)
        self.file_highlighted()

    @work
    async def action_type_path(self) -> None:
        hint = "A truth TSV, a TRSX, or Rasa NLU data as a file or a folder."
        if answer := await self.app.push_screen_wait(PathDialog("Truth file", hint)):
            self._go_to(_absolute(Path(answer)))

    async def action_mode(self) -> None:
        await self._settled.wait()
        modes = UTTERANCE_MODES
        following = modes[(modes.index(in_force(self.options)[0].mode or Mode.NLU) + 1) % len(modes)]
        if self.preview and (why := self.preview.why_no_asr):
            self.notify(f"{why}, so only NLU can be tested.", markup=False)
            following = Mode.NLU
        self._change(mode=following)

    async def action_excluded(self) -> None:
        await self._settled.wait()
        if self.preview and (why := self.preview.why_no_excluded):
            self.notify(f"{why}.", markup=False)
            self._change(excluded_only=False)
        else:
            self._change(excluded_only=not self.options.excluded_only)

    @work
    async def action_training(self) -> None:
        hint = "A TRSX, Rasa data or a truth TSV. Leave it empty for project.trsx beside the truth file."
        current = shown_path(self.options.train) if self.options.train else ""
        if (
            answer := await self.app.push_screen_wait(PathDialog("Training data", hint, current))
        ) is not None:
            self._change(train=_absolute(Path(answer)) if answer else None, model=None)

    @work
    async def action_audio(self) -> None:
        hint = "The folder that codedWvnm is relative to. Leave it empty for audio/ beside the truth file."
        current = shown_path(self.options.audio) if self.options.audio else ""
        if (answer := await self.app.push_screen_wait(PathDialog("Audio folder", hint, current))) is not None:
            self.preview = None
            self._change(audio=_absolute(Path(answer)) if answer else None)

    @work
    async def action_engines(self) -> None:
        self.options = await self.app.push_screen_wait(EnginesScreen(self.options))
        # The engines hold for whichever file is picked next.
        chosen = {name: getattr(self.options, name) for name in ("nlu_engine", "asr_engine", "model")}
        self._flags = replace(self._flags, **chosen)
        self._change()

    def action_history(self) -> None:
        self.app.push_screen(HistoryScreen(), self._show_run)

    @work(exclusive=True, group="run")
    async def action_run(self) -> None:
        from mtt_tui.workflows.run import NewRun

        if await self._has_truth():
            await self._launch(NewRun(self.options))

    @work(exclusive=True, group="run")
    async def action_evaluate(self) -> None:
        from mtt_tui.ui.evaluations import choose_evaluation

        if await self._has_truth() and (job := await choose_evaluation(self.app, self.options)):
            await self._launch(job)

    async def _has_truth(self) -> bool:
        await self._settled.wait()
        if self.options.truth is None:
            self.app.push_screen(
                MessageDialog("No truth file", "Move to a file first, or press o to type its path.")
            )
        return self.options.truth is not None

    async def _launch(self, wanted: Job) -> None:
        from mtt_tui.ui.screens.launch import LaunchDialog

        if launched := await self.app.push_screen_wait(LaunchDialog("Starting the run", wanted)):
            remember(self.options)
            # --out names one run's folder; later runs get folders of their own.
            self._flags, self.options = replace(self._flags, out=None), replace(self.options, out=None)
            job, folder = launched
            self.app.push_screen(screen_for(folder, job, self.options), lambda _: self._returned())

    def _show_run(self, folder: Path | None, truth: Path | None = None) -> None:
        if folder:
            self.app.push_screen(
                screen_for(folder, flags=self._flags, truth=truth), lambda _: self._returned()
            )

    def _returned(self) -> None:
        self.files.browse(self.files.folder, self.options.truth)
        self.preview = None
        self._change()

    def _go_to(self, path: Path) -> None:
        self.files.browse(path.parent, path)
        self._choose(path)

    def _choose(self, truth: Path | None) -> None:
        self.options = with_remembered_choices(replace(self._flags, truth=truth))
        self.preview = None
        self._change()

    def _change(self, **choices: Any) -> None:
        self.options = replace(self.options, **choices)
        self._settled.clear()
        self._read_truth()

    @work(exclusive=True, group="preview")
    async def _read_truth(self) -> None:
        truth = self.options.truth
        self.query_one("#preview").border_title = Content(visible(shown_path(truth)) if truth else "mtt")
        if truth is None:
            self._show(Text(WELCOME, QUIET))
        else:
            try:
                await self._show_preview(truth)
            except InputError as error:
                self._show(lines(f"✗ {error}", BAD))
        self._settled.set()

    async def _show_preview(self, truth: Path) -> None:
        if self.preview is None:
            self._show(Text("Reading…", QUIET))
            # Holding an arrow key down should not start reading every file on the way.
            await asyncio.sleep(SECONDS_BEFORE_READING)
            self.preview = await asyncio.to_thread(preview, truth, self.options.audio)
            self.options = fitted(self.options, self.preview)
        plan = await asyncio.to_thread(try_planning, self.options, self.preview.dataset)
        self._show(await asyncio.to_thread(describe_truth, self.preview, plan))

    def _show(self, body: RenderableType) -> None:
        self.query_one("#preview-text", Static).update(body)
        self.query_one("#choices", Static).update(describe_choices(self.options, self.preview))


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.expanduser().absolute()))
