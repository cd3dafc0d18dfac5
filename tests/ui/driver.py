"""Drives the app as a person would: by keys, reading the screen."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from itertools import groupby

from textual.command import CommandList

from mtt_tui.config.options import RunOptions
from mtt_tui.ui.app import MttApp
from mtt_tui.ui.screens.help import Palette

SECONDS = float(os.environ.get("MTT_TEST_PATIENCE", 60))


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def words(self):
        """The screen as one line, without borders, for finding sentences that wrap."""
        return " ".join(self.screen.replace("│", " ").split())

    @property
    def cursor_line(self):
        return next(line for line in self.screen.splitlines() if "▸" in line)

    async def press(self, *keys):
        """`:rule` finds an action or a view by its name in the palette."""
        for is_name, own in groupby(keys, lambda key: key[0] == ":" and len(key) > 1):
            if is_name:
                for name in own:
                    await self._do(name[1:])
            else:
                await self.pilot.press(*own)
            await self.until(lambda: self.app.keys_are_done, "the keys' effect")

    async def type(self, text):
        await self.press(*text)

    async def _do(self, name):
        await self.press("colon", *name)
        await self.until(lambda: self.app.screen.query_one(CommandList).highlighted is not None, name)
        await asyncio.sleep(0.3)
        await self.press("enter")
        await self.until(lambda: not isinstance(self.app.screen, Palette), "the palette close")

    async def sees(self, *texts, seconds=SECONDS):
        await self.until(
            lambda: all(text in self.screen or text in self.words for text in texts), texts, seconds
        )

    async def until(self, condition, what="", seconds=SECONDS):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"never saw {what}; the screen is:\n{self.screen}"
            await asyncio.sleep(0.03)
        await self.pilot.pause()


@asynccontextmanager
async def using(size=(80, 23), run_folder=None, **options):
    app = MttApp(RunOptions(**options), run_folder)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            await pilot.pause()
            yield User(pilot)
    finally:
        app.wait_for_jobs()
