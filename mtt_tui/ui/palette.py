"""The command palette offers whatever the keys of the current screen do."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.command import CommandList, CommandPalette, DiscoveryHit, Hit, Hits, Provider

from mtt_tui.ui.actions import available
from mtt_tui.ui.orderly import OrderlyScreen


class Palette(CommandPalette, OrderlyScreen[None]):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Textual's own palette crashes on paging through a list that is empty or not laid out yet.
        lists = self.query(CommandList) if action == "command_list" else ()
        return all(commands.scrollable_content_region and commands._lines for commands in lists)


class ScreenActions(Provider):
    async def discover(self) -> Hits:
        for name, run in self._commands():
            yield DiscoveryHit(name, run)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for name, run in self._commands():
            if score := matcher.match(name):
                yield Hit(score, matcher.highlight(name), run)

    def _commands(self) -> Iterator[tuple[str, Callable[[], object]]]:
        for action, node, name in available(self.screen):
            if action.help:
                yield f"{action.help}  ({action.key_name})", partial(self.app.run_action, name, node)
