"""Keys in order: each waits until the one before has had its effect.

A slow link delivers keys in bursts. Textual hands each to whichever screen is on top at that instant, which
may be one that is half built, or one that the key before has already closed.
"""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from textual.app import App
from textual.await_complete import AwaitComplete
from textual.events import Event, Key, Paste
from textual.message_pump import MessagePump
from textual.screen import Screen

from mtt_tui.ui.actions import Acting

Result = TypeVar("Result")

_SECONDS_BETWEEN_LOOKS = 0.01
_MOST_LOOKS = 200


class OrderlyApp(Acting, App[None]):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._waiting: deque[Event] = deque()
        self._released: Event | None = None
        self._feeder: asyncio.Task[None] | None = None
        self._holds = 0

    async def on_event(self, event: Event) -> None:
        typed = isinstance(event, Key | Paste) and not event.is_forwarded and event is not self._released
        if not typed or (self._holds and isinstance(event, Key) and event.key == "ctrl+c"):
            await super().on_event(event)
            return
        self._waiting.append(event)
        if self._feeder is None or self._feeder.done():
            self._feeder = asyncio.create_task(self._feed())

    @property
    def keys_are_done(self) -> bool:
        return self._feeder is None or self._feeder.done()

    @contextmanager
    def keys_held(self) -> Iterator[None]:
        """For a slow step before a dialog, so that what is typed meanwhile reaches the dialog."""
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1

    async def _feed(self) -> None:
        await self._settle(passes=0)
        while self._waiting and self.is_running and self.screen_stack:
            event = self._released = self._waiting.popleft()
            if isinstance(event, Key):
                self._explain_if_idle(event)
            self.post_message(event)
            await self._settle(passes=2)

    async def _settle(self, passes: int) -> None:
        """A key rises from the focus to the app, and what it sets off may rise the same way."""
        for _ in range(_MOST_LOOKS):
            if not (self.is_running and self.screen_stack):
                return
            screen, focused = self.screen, self.focused
            for node in (self, *(focused or screen).ancestors_with_self) * passes:
                await _caught_up(node)
            while self._holds:
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            if not self.screen_stack or (
                (screen, focused) == (self.screen, self.focused) and screen.is_mounted
            ):
                return
            passes = 1
            await asyncio.sleep(0 if self.screen.is_mounted else _SECONDS_BETWEEN_LOOKS)

    def _explain_if_idle(self, event: Key) -> None:
        """Says why a key does nothing just now."""
        is_typed = self.focused and self.focused.check_consume_key(event.key, event.character)
        if is_typed or event.key in self.screen.active_bindings:
            return
        for node in (self.focused or self.screen).ancestors_with_self:
            if isinstance(node, Acting) and (reason := node.why_not(event.key)):
                self.clear_notifications()
                self.notify(reason, markup=False, timeout=3)
                return


def app_of(node: MessagePump) -> OrderlyApp:
    assert isinstance(node.app, OrderlyApp)
    return node.app


async def _caught_up(node: MessagePump) -> None:
    """Until it has handled all that it was sent, or has gone."""
    done = asyncio.get_running_loop().create_future()
    if node.is_running and node.call_later(done.set_result, None):
        for _ in range(_MOST_LOOKS):
            if done.done() or not node.is_running:
                return
            await asyncio.wait([done], timeout=_SECONDS_BETWEEN_LOOKS)


class OrderlyScreen(Acting, Screen[Result]):
    """Closes once, and only itself. Textual's `dismiss` closes whichever screen is on top."""

    changes: Any = None
    """The `Changes` of a screen that holds a workspace, so that quitting can ask about them."""
    asks_before_quitting = False
    _closing_with: tuple[Result | None] | None = None
    _dismissed = False

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        if self._dismissed or self not in self.app.screen_stack:
            return AwaitComplete()
        if self.app.screen is not self:
            self._closing_with = (result,)
            return AwaitComplete()
        self._dismissed = True
        # Its widgets go before it does, and a worker that woke in between would look for them.
        for worker in list(self.workers):
            if self in worker.node.ancestors_with_self:
                worker.cancel()
        return super().dismiss(result)

    def on_screen_resume(self) -> None:
        if self._closing_with:
            self.dismiss(*self._closing_with)
