"""The app's speed, each figure beside its baseline: python -m tests.benchmarks.app_speed [PART...]"""

import asyncio
import os
import pty
import select
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import psutil

from tests.benchmarks.large_set import TRAINING, write_large_truth
from tests.benchmarks.targets import Figure, in_scratch_folder, report

MTT = [sys.executable, "-m", "mtt_tui"]
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("New run")
Bare().run()
"""
LARGE, SMALL = 100_000, 100


class Terminal:
    """A program on a pseudo-terminal."""

    def __init__(self, command):
        self.end, theirs = pty.openpty()
        size = {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "23"}
        self.process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | size
        )
        os.close(theirs)

    def wait_for(self, text):
        shown = b""
        while text not in shown:
            shown = shown[-200:] + os.read(self.end, 1 << 16)

    def output_within(self, seconds):
        sent, deadline = 0, time.monotonic() + seconds
        while select.select([self.end], [], [], max(0, deadline - time.monotonic()))[0]:
            sent += len(os.read(self.end, 1 << 16))
        return sent


@contextmanager
def on_terminal(command):
    terminal = Terminal(command)
    try:
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.end)


@cache
def truth(rows):
    return write_large_truth(Path(f"truth-{rows}.tsv").absolute(), rows)


def run_plainly(rows, *options):
    subprocess.run([*MTT, "run", truth(rows), "--train", TRAINING, *options], capture_output=True)


@cache
def stored_run(rows):
    run_plainly(rows, "--out", f"run-{rows}")
    return Path(f"run-{rows}").absolute()


def start():
    def seconds_to_screen(command):
        began = time.perf_counter()
        with on_terminal(command) as terminal:
            terminal.wait_for(b"New run")
            return time.perf_counter() - began

    pairs = [(seconds_to_screen(MTT), seconds_to_screen([sys.executable, "-c", BARE_APP])) for _ in range(15)]
    yield Figure(
        "first screen", *map(statistics.median, zip(*pairs, strict=True)), "a bare Textual app", most=1.5
    )


class Keyboard:
    """Sends keys without the pilot, whose own waiting would swamp what is measured."""

    def __init__(self, app):
        self.app = app

    async def press(self, key):
        self.app.simulate_key(key)
        await asyncio.sleep(0.05)

    async def settle(self):
        while any(not worker.is_finished for worker in self.app.workers):
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.2)

    async def cpu_per_press(self, *keys, times=40):
        began = time.process_time()
        for _ in range(times):
            for key in keys:
                await self.press(key)
        return (time.process_time() - began) / times

    async def longest_freeze(self, *keys):
        """The longest wait of a timer on the app's loop, until the work that the keys began is done."""
        longest = 0

        async def beat():
            nonlocal longest
            while True:
                began = time.perf_counter()
                await asyncio.sleep(0.001)
                longest = max(longest, time.perf_counter() - began)

        heart = asyncio.create_task(beat())
        for key in keys:
            await self.press(key)
        await self.settle()
        heart.cancel()
        return longest


async def _measure_keys(rows, freezes):
    from tests.ui.driver import using

    async with using(run_folder=stored_run(rows)) as user:
        await user.sees("finished", seconds=300)
        await user.press("f")
        keyboard = Keyboard(user.app)
        await keyboard.settle()
        moves = {
            "cursor": ["down"],
            "page": ["pagedown", "pageup"],
            "next failure": ["n"],
            "open detail": ["enter", "b"],
        }
        costs = {name: await keyboard.cpu_per_press(*keys) for name, keys in moves.items()}
        frozen = {name: await keyboard.longest_freeze(*keys) for name, keys in freezes.items()}
        assert not freezes or "1 unsaved" in user.screen, "the keys made no edit"
        return costs, frozen


def keys():
    freezes = {
        "filter": ["f", "f"],
        "search": ["slash", *"alarm", "escape"],
        "one truth edit": ["n", "a", "a"],
        **{f"view {number}": ["right"] for number in range(1, 9)},
    }
    small, _ = asyncio.run(_measure_keys(SMALL, {}))
    large, frozen = asyncio.run(_measure_keys(LARGE, freezes))
    for name in small:
        yield Figure(f"{name}, 100,000 cases, CPU", large[name], small[name], "100 cases", most=1.5)
    frozen["switching views"] = max(frozen.pop(name) for name in freezes if name.startswith("view"))
    for name, seconds in frozen.items():
        yield Figure(f"longest freeze: {name}", seconds, large["cursor"], "one cursor step", most=10)


def run(rows=30_000):
    def in_the_app():
        with on_terminal([*MTT, truth(rows), "--train", TRAINING]) as terminal:
            terminal.wait_for(b"cases")
            terminal.output_within(3)
            began = time.perf_counter()
            os.write(terminal.end, b"r")
            terminal.wait_for(b"finished")
            return time.perf_counter() - began

    def without_it():
        began = time.perf_counter()
        run_plainly(rows)
        return time.perf_counter() - began

    stored_run(SMALL), truth(rows)
    pairs = [(in_the_app(), without_it()) for _ in range(3)]
    yield Figure(
        f"{rows:,} rows in the app", *map(statistics.median, zip(*pairs, strict=True)), "mtt run", most=1.1
    )


def idle(seconds=10):
    with on_terminal([*MTT, "open", stored_run(SMALL)]) as terminal:
        terminal.wait_for(b"finished")
        terminal.output_within(4)
        process = psutil.Process(terminal.process.pid)
        before, sent = sum(process.cpu_times()[:2]), terminal.output_within(seconds)
        yield Figure(
            "idle app, CPU", sum(process.cpu_times()[:2]) - before, seconds, "the time idle", most=0.01
        )
        yield Figure("idle app, sent to the terminal", sent, unit="bytes", most=0)


PARTS = {part.__name__: part for part in (start, keys, run, idle)}


def figures(names=PARTS):
    return in_scratch_folder(PARTS[name] for name in names)


if __name__ == "__main__":
    sys.exit(report(figures(sys.argv[1:] or PARTS)))
