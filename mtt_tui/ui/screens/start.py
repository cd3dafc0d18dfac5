"""The start screen: pick a truth file, choose how to run it, and run.

Readers, engines and the other screens are imported on first use, so that this one is drawn at once.
"""

import asyncio
import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.events import Click
from textual.widgets import Static

from mtt_tui.config.options import RunOptions
from mtt_tui.config.remembered import remember, with_remembered_choices
from mtt_tui.model.modes import UTTERANCE_MODES, Mode
from mtt_tui.reports.styled import QUIET, plain
from mtt_tui.text.display import shown_path, visible
from mtt_tui.ui import actions
from mtt_tui.ui.orderly import OrderlyScreen, app_of
from mtt_tui.ui.screens.dialogs import MessageDialog, PathDialog
from mtt_tui.ui.screens.stored import screen_for
from mtt_tui.ui.widgets.bars import KeyBar, TitleBar
from mtt_tui.ui.widgets.file_browser import FileBrowser
from mtt_tui.ui.widgets.row_list import RowList

if TYPE_CHECKING:
    from mtt_tui.ui.widgets.truth_preview import StartText
    from mtt_tui.workflows.job import Job
    from mtt_tui.workflows.preview import Preview

SECONDS_BEFORE_READING = 0.05


class StartScreen(OrderlyScreen[None]):
    _look: "StartText"
    """What the options add up to. Wait for `_settled` before reading it."""

    def __init__(self, flags: RunOptions, run_folder: Path | None, *, reviews: bool = False) -> None:
        super().__init__()
        self._reviews = reviews
        self._flags = replace(flags, truth=flags.truth and _absolute(flags.truth))
        self._run_folder = run_folder
        self.options = self._flags
        self.preview: Preview | None = None
        self._needs_columns = False
        self.files = FileBrowser()
        self._settled = asyncio.Event()
        """Set while the preview matches the options, which the toggles and `r` wait for."""
        self.offer(actions.RUN, self._run)
        self.offer(actions.OPEN_ENTRY, self._open_entry)
        self.offer(actions.FOLDER_ABOVE, self._go_up)
        self.offer(actions.TYPE_PATH, self._type_path)
        self.offer(actions.DRAFT, self._draft)
        self.offer(actions.MODE, self._switch_mode, self._has_stories)
        self.offer(actions.EXCLUDED, self._switch_excluded, self._has_stories)
        self.offer(actions.TRAINING, self._choose_training, self._has_stories)
        self.offer(actions.AUDIO, self._choose_audio, self._has_stories)
        self.offer(actions.ENGINES, self._choose_engines)
        self.offer(actions.SETTINGS, self._edit_settings)
        self.offer(actions.COLUMNS, self._choose_columns)
        self.offer(actions.EVALUATE, self._evaluate, self._has_stories)
        self.offer(
            actions.WARNINGS, self._show_warnings, lambda: not (self.preview and self.preview.report.problems)
        )
        self.offer(actions.ASK, self._ask)
        self.offer(actions.CHAT, self._chat)
        self.offer(actions.HISTORY, self._show_history)

    def compose(self) -> ComposeResult:
        yield TitleBar("New run")
        with Horizontal(id="start-panes"):
            yield self.files
            yield VerticalScroll(Static(id="preview-text"), id="preview", classes="box")
        yield Static(id="choices")
        yield KeyBar()

    def on_mount(self) -> None:
        if self._reviews and self._flags.truth:
            # The review reads the file, so a preview would only hold it up.
            self.files.browse(self._flags.truth.parent, self._flags.truth)
            self.options = with_remembered_choices(self._flags)
            self._review()
            return
        if self._flags.truth:
            self._go_to(self._flags.truth)
        else:
            self.files.browse(Path.cwd())
            if self.files.entry.kind != "file":
                self.files.select_recent()
            self.file_highlighted()
        self._show_run(self._run_folder, self._flags.truth)
        if self._flags.truth and not self._run_folder:
            self._choose_columns(if_unknown=True)

    def _has_stories(self) -> str | None:
        return actions.FOR_UTTERANCES if self.preview and self.preview.dataset is None else None

    def _show_warnings(self) -> None:
        from mtt_tui.ui.screens.page import PageScreen
        from mtt_tui.ui.widgets.truth_preview import problem_table

        assert self.preview
        self.app.push_screen(PageScreen("Errors and warnings", problem_table(self.preview.report.problems)))

    @work
    async def _ask(self) -> None:
        from mtt_tui.ui.screens.asking import AskScreen

        if self.preview and self.preview.talks_to_the_bot:
            self._chat()
        else:
            await self.app.push_screen_wait(AskScreen(self.options))
            self._returned()

    @on(RowList.Moved)
    def file_highlighted(self) -> None:
        entry = self.files.entry
        self._choose(entry.path if entry.kind == "file" else None)

    @on(Click, "#choices")
    def choice_clicked(self, event: Click) -> None:
        if (key := event.style.meta.get("key")) == ":":
            (self._choose_audio if event.style.meta["label"] == "Audio" else self._edit_settings)()
        elif key:
            self.app.simulate_key(key)

    async def _open_entry(self) -> None:
        if self.files.entry.kind == "file":
            self._run()
        elif self.files.entry.label == "../":
            self._go_up()
        else:
            self.files.browse(self.files.entry.path)
            self.file_highlighted()

    def _go_up(self) -> None:
        self.files.browse(self.files.folder.parent, self.files.folder)
        self.file_highlighted()

    @work
    async def _type_path(self) -> None:
        hint = "A table, a TRSX, Rasa data or stories, or another vendor's export; a file or a folder."
        if answer := await self.app.push_screen_wait(PathDialog("Truth file", hint)):
            self._go_to(_absolute(Path(answer)))
            self._choose_columns(if_unknown=True)

    @work(exclusive=True, group="columns")
    async def _choose_columns(self, *, if_unknown: bool = False) -> None:
        await self._settled.wait()
        if self.options.truth and (self._needs_columns or not if_unknown):
            await self._ask_columns(self.options.truth)

    async def _ask_columns(self, path: Path, *, if_unknown: bool = False) -> None:
        from mtt_tui.ui.screens.columns import ask_columns

        if columns := await ask_columns(app_of(self), path, self.options, if_unknown=if_unknown):
            self.preview = None
            self._change(columns=columns)
            remember(self.options)

    async def _switch_mode(self) -> None:
        await self._settled.wait()
        modes = UTTERANCE_MODES
        following = modes[(modes.index(self._look.mode) + 1) % len(modes)]
        if following.uses_asr and self.preview and (why := self.preview.why_no_asr) and not self._look.speaks:
            self._offer_speech(why, following)
        else:
            self._change(mode=following)

    @work
    async def _offer_speech(self, why: str, mode: Mode) -> None:
        from mtt_tui.ui.screens.settings import SpeechDialog

        speak = await self.app.push_screen_wait(SpeechDialog(why))
        self._change(mode=mode if speak else Mode.NLU, speak=speak or None)

    @work(exclusive=True, group="run")
    async def _draft(self) -> None:
        from mtt_tui.ui.screens import review

        await self._settled.wait()
        dataset = self.preview.dataset if self.preview else None
        if not (dataset and any(row.is_unchecked for row in dataset.rows)):
            entry, chosen = self.files.entry, self.options
            near = self.files.folder if entry.label == "../" else entry.path
            if not (written := await review.draft(app_of(self), chosen, near)):
                return
            self._flags = replace(self._flags, train=chosen.train, more_train=chosen.more_train)
            self._go_to(_absolute(written))
        self._review()

    @work(exclusive=True, group="run")
    async def _review(self) -> None:
        from mtt_tui.ui.screens import review

        step, mode = await review.review(app_of(self), self.options)
        self.options = replace(self.options, mode=self._flags.mode or mode)
        self._returned()
        if step:
            self._run(improves=step == "improve")

    async def _switch_excluded(self) -> None:
        await self._settled.wait()
        if self.preview and (why := self.preview.why_no_excluded):
            self.notify(f"{why}.", markup=False)
            self._change(excluded_only=False)
        else:
            self._change(excluded_only=not self.options.excluded_only)

    @work
    async def _choose_training(self) -> None:
        hint = "Any file that could be a truth file. Leave it empty for the project's own."
        current = shown_path(self.options.train) if self.options.train else ""
        if (
            answer := await self.app.push_screen_wait(PathDialog("Training data", hint, current))
        ) is not None:
            self._change(train=_absolute(Path(answer)) if answer else None, more_train=None, model=None)
            # One choice of columns serves both files, and the truth's comes first.
            if self.options.train and not self.options.columns:
                await self._ask_columns(self.options.train, if_unknown=True)

    @work
    async def _choose_audio(self) -> None:
        hint = "The folder that codedWvnm is relative to. Leave it empty for audio/ beside the truth file."
        current = shown_path(self.options.audio) if self.options.audio else ""
        if (answer := await self.app.push_screen_wait(PathDialog("Audio folder", hint, current))) is not None:
            self.preview = None
            self._change(audio=_absolute(Path(answer)) if answer else None, speak=None)

    @work
    async def _edit_settings(self) -> None:
        from mtt_tui.ui.screens.settings import settings_form

        if (chosen := await self.app.push_screen_wait(settings_form(self.options))) is not None:
            self._change(**chosen)

    @work
    async def _choose_engines(self) -> None:
        from mtt_tui.ui.screens.engines import EnginesScreen

        self.options = await self.app.push_screen_wait(EnginesScreen(self.options))
        # The engines hold for whichever file is picked next.
        chosen = {name: getattr(self.options, name) for name in ("nlu_engine", "asr_engine", "model")}
        self._flags = replace(self._flags, **chosen)
        self._change()

    @work
    async def _chat(self) -> None:
        from mtt_tui.ui.screens.chat import ChatScreen

        if saved := await self.app.push_screen_wait(ChatScreen(self.options)):
            self._go_to(_absolute(saved))

    def _show_history(self) -> None:
        from mtt_tui.ui.screens.history import HistoryScreen

        self.app.push_screen(HistoryScreen(), self._show_run)

    @work(exclusive=True, group="run")
    async def _run(self, *, improves: bool = False) -> None:
        from mtt_tui.workflows.run import NewRun

        if not await self._has_truth():
            return
        if self._look.obstacle:
            # A file may have been put right since it was read.
            self.preview = None
            self._change()
            await self._settled.wait()
        if self._look.obstacle:
            # Not a dialog, which would take the very keys that the message names.
            self.notify(self._look.obstacle, severity="error", markup=False)
        elif self._look.is_all_learned:
            await self._choose_evaluation(is_all_learned=True)
        else:
            await self._launch(NewRun(self.options), improves=improves)

    @work(exclusive=True, group="run")
    async def _evaluate(self) -> None:
        if await self._has_truth():
            await self._choose_evaluation()

    async def _choose_evaluation(self, *, is_all_learned: bool = False) -> None:
        from mtt_tui.ui.evaluations import choose_evaluation

        if job := await choose_evaluation(
            self.app, self.options, self._after_split, is_all_learned=is_all_learned
        ):
            await self._launch(job)

    def _after_split(self, test: Path) -> None:
        """What was chosen for the whole file would have the model learn from its test half too."""
        self._flags = replace(self._flags, train=None, more_train=None, excluded_only=None)
        columns = self.options.columns
        self._go_to(_absolute(test))
        self._change(columns=columns)

    async def _has_truth(self) -> bool:
        await self._settled.wait()
        if self.options.truth is None:
            self.app.push_screen(
                MessageDialog("No truth file", "Move to a file first, or press / to type its path.")
            )
        elif self._needs_columns:
            await self._ask_columns(self.options.truth)
            return False
        return self.options.truth is not None

    async def _launch(self, wanted: "Job", *, improves: bool = False) -> None:
        from mtt_tui.ui.screens.launch import LaunchDialog

        if launched := await self.app.push_screen_wait(LaunchDialog("Starting the run", wanted)):
            remember(self.options)
            # --out names one run's folder; later runs get folders of their own.
            self._flags, self.options = replace(self._flags, out=None), replace(self.options, out=None)
            job, folder = launched
            self.app.push_screen(
                screen_for(folder, job, self.options, improves=improves), lambda _: self._returned()
            )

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
        truth, text = self.options.truth, self.query_one("#preview-text", Static)
        self.query_one("#preview").border_title = Content(visible(shown_path(truth)) if truth else "mtt")
        if self.preview is None:
            text.update(plain("Reading…" if truth else "", QUIET))
            # Holding an arrow key down should not start reading every file on the way.
            await asyncio.sleep(SECONDS_BEFORE_READING)
        look, self._needs_columns = await asyncio.to_thread(_look_at, self.options, self.preview)
        self._look, self.options, self.preview = look, look.options, look.preview
        text.update(look.body)
        self.query_one("#choices", Static).update(look.choices)
        self._settled.set()
        self.refresh_bindings()
        # Load what `r` needs while the user is still reading.
        for module in ("mtt_tui.workflows.run", "mtt_tui.ui.screens.run"):
            await asyncio.to_thread(import_module, module)


def _look_at(options: RunOptions, known: "Preview | None") -> "tuple[StartText, bool]":
    """What to show, and whether the file would be read if its columns were named."""
    from mtt_tui.ui.widgets.truth_preview import look_at

    look = look_at(options, known)
    if options.truth and look.preview is None:
        from mtt_tui.ui.screens.columns import describe_unknown, look_at_columns

        if (glance := look_at_columns(options.truth, options)) and not glance.is_readable:
            return replace(look, body=describe_unknown(glance)), True
    return look, False


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.expanduser().absolute()))
