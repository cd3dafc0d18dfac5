"""From the start screen to a draft, and on to its review."""

import asyncio
from dataclasses import replace
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.text.display import shown_path
from mtt_tui.ui.orderly import OrderlyApp
from mtt_tui.ui.screens.dialogs import MessageDialog, PathDialog
from mtt_tui.ui.screens.fix_dialogs import NewFileDialog
from mtt_tui.ui.screens.launch import LaunchDialog
from mtt_tui.ui.screens.review import ReviewScreen
from mtt_tui.ui.wording import in_app
from mtt_tui.workflows.draft import DraftTruth
from mtt_tui.workflows.review import open_draft

MOST_PROBLEMS = 20


async def draft(app: OrderlyApp, options: RunOptions, near: Path) -> Path | None:
    """Asks for a source and a name, and gives the file that was written."""
    hint = "A folder of recordings, a list with one utterance a line, or a table without labels."
    if not (
        answer := await app.push_screen_wait(PathDialog("Draft a truth file from", hint, shown_path(near)))
    ):
        return None
    source = Path(answer).expanduser().resolve()
    hint = "The engines and the training data are those that the start screen shows."
    dialog = NewFileDialog("Write the draft to", hint, shown_path(source.parent / "truth.tsv"))
    if not (name := await app.push_screen_wait(dialog)):
        return None
    target = Path(name).expanduser().absolute()
    launch = LaunchDialog(
        "Drafting", DraftTruth(source, target, replace(options, mode=None)), to_the_end=True
    )
    if not await app.push_screen_wait(launch):
        return None
    if said := [in_app(str(replace(p, path=p.path and shown_path(Path(p.path))))) for p in launch.problems]:
        more = [f"and {len(said) - MOST_PROBLEMS:,} more"] * (len(said) > MOST_PROBLEMS)
        await app.push_screen_wait(MessageDialog("Drafted, but", "\n".join(said[:MOST_PROBLEMS] + more)))
    return target


async def review(app: OrderlyApp, options: RunOptions) -> tuple[bool, Mode | None]:
    """Whether to run the file now, and the mode that its rows call for."""
    try:
        with app.keys_held():
            opened = await asyncio.to_thread(open_draft, options)
    except InputError as error:
        await app.push_screen_wait(MessageDialog("Nothing to review", str(error)))
        return False, None
    wants_run, rows = await app.push_screen_wait(ReviewScreen(opened)), opened.review.rows
    if not all(row.audio for row in rows):
        return wants_run, None
    return wants_run, Mode.ASR_NLU if any(row.intent for row in rows) else Mode.ASR
