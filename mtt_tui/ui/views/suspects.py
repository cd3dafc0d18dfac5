"""The rows that may be mislabelled, each settled by one key."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType

from mtt_tui.ui.desk import Desk
from mtt_tui.ui.fixing import Fixer
from mtt_tui.ui.listening import PLAY_HELP
from mtt_tui.ui.views.groups import GroupsView, Table


class SuspectsView(GroupsView):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "fix('take_proposal')", "take the proposal", tooltip="Change the row as proposed"),
        Binding("m", "fix('keep_label')", "label is right", tooltip="Keep the label, as a known failure"),
        Binding("e", "fix('edit')", "edit", tooltip="Edit the row"),
        Binding("p", "fix('play')", "play", tooltip=PLAY_HELP),
    ]

    def __init__(self, desk: Desk, tabulate: Callable[[Desk], Table], id: str, fixer: Fixer) -> None:
        super().__init__(desk, tabulate, id)
        self._fixer = fixer

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "fix" and not self._fixer.offers(str(parameters[0])):
            return False
        return super().check_action(action, parameters)

    def action_fix(self, name: str) -> None:
        if self.current:
            self.run_worker(self._fixer.perform(name, self.current.positions[0]), group="fix")
