"""The command palette offers whatever the keys of the current screen do."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.binding import ActiveBinding
from textual.command import CommandList, CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.screen import Screen

from mtt_tui.ui.orderly import OrderlyScreen
from mtt_tui.ui.widgets.bars import key_name


def described_bindings(screen: Screen[object]) -> Iterator[tuple[str, str, ActiveBinding]]:
    """Each action that explains itself, once, with its key and its explanation."""
    seen = set()
    for active in screen.active_bindings.values():
        binding = active.binding
        if binding.tooltip and not binding.key.startswith("ctrl+") and binding.action not in seen:
            seen.add(binding.action)
            yield key_name(binding), binding.tooltip, active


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
        for key, explanation, active in described_bindings(self.screen):
            yield f"{explanation}  ({key})", partial(self.app.run_action, active.binding.action, active.node)
