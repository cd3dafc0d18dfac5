"""Pending changes on any screen: making one, `u`, `s`, and the question before leaving."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from textual.worker import Worker

from mtt_tui.fixes.workspace import Applied, Workspace
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted, visible
from mtt_tui.ui import actions
from mtt_tui.ui.actions import Acting
from mtt_tui.ui.orderly import OrderlyApp, app_of
from mtt_tui.ui.screens.dialogs import MenuDialog, MessageDialog
from mtt_tui.ui.screens.fix_dialogs import SaveDialog

ChangeMaker = Callable[[], Awaitable[Applied | None]]
"""Asks what it needs to, and makes a change; or gives `None` if there is nothing to tell."""


class Changes:
    def __init__(self, node: Acting, workspace: Workspace, show: Callable[[Applied], None]) -> None:
        """`show` redraws what a change has altered."""
        self._node, self.workspace, self.show = node, workspace, show

    def offer_undo_and_save(self) -> None:
        self._node.offer(actions.UNDO, lambda: self.start(self.undo))
        self._node.offer(actions.SAVE, lambda: self.start(self.save), lambda: not self.workspace.unsaved)

    def start(self, make: ChangeMaker) -> Worker[None]:
        """In a worker, so that it can wait for a dialog."""
        return self._node.run_worker(self.perform(make), group="change")

    async def perform(self, make: ChangeMaker) -> None:
        app = app_of(self._node)
        if warning := self.workspace.warning:
            app.notify(warning, severity="warning")
        try:
            applied = await make()
        except InputError as error:
            if error.problem.path:
                app.push_screen(MessageDialog("That did not work", str(error)))
            else:
                app.notify(visible(str(error)), severity="warning", markup=False)
            return
        if applied:
            self.show(applied)
            app.clear_notifications()
            app.notify(visible(applied.message), markup=False, timeout=3)

    async def undo(self) -> Applied:
        return self.workspace.undo()

    async def save(self, advice: str = "", *, as_tsv: bool = False) -> Applied | None:
        """Shows what would be written, with `advice` before the plan's own note."""
        app = app_of(self._node)
        with app.keys_held():
            plan = await asyncio.to_thread(self.workspace.plan_save, as_tsv=as_tsv)
        shown = replace(plan, note=f"{advice} {plan.note}".strip())
        choice = await app.push_screen_wait(SaveDialog(shown)) if plan.files or plan.losses else True
        if choice == "tsv":
            return await self.save(advice, as_tsv=True)
        if not choice:
            return None
        applied = self.workspace.save(plan)
        if plan.has_sequel:
            self.show(applied)
            return await self.save(advice) or applied
        return applied


async def may_leave(app: OrderlyApp, pending: Sequence[Changes], key: str, verb: str) -> bool:
    """Asks once about them all. `key` is the one that asked to leave, and pressing it again does."""
    if not (count := sum(each.workspace.unsaved for each in pending)):
        return True
    choices = {"s": f"save them, then {verb}", key: f"{verb}; {pending[-1].workspace.KEPT}"}
    menu = MenuDialog(f"{counted(count, 'edit')} not saved to your files", choices)
    menu.asks_before_quitting = True
    if (choice := await app.push_screen_wait(menu)) != "s":
        return choice == key
    for each in pending:
        if each.workspace.unsaved:
            await each.perform(each.save)
    return not any(each.workspace.unsaved for each in pending)
