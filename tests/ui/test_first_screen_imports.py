import subprocess
import sys

SHOW_THE_FIRST_SCREEN = """
import asyncio, sys
import mtt_tui.cli.app
from tests.ui.driver import using

async def show():
    async with using() as user:
        await user.sees("New run")
        print(*{name.partition(".")[0] for name in sys.modules})

asyncio.run(show())
"""


def test_the_first_screen_loads_no_numerical_library(pytestconfig, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    shown = subprocess.run(
        [sys.executable, "-c", SHOW_THE_FIRST_SCREEN], capture_output=True, text=True, check=True
    )
    loaded = set(shown.stdout.split())
    assert "textual" in loaded
    assert not loaded & {"pandas", "sklearn", "scipy", "numpy"}


def test_the_app_opens_before_answers_and_readers_are_loaded():
    code = "import sys, mtt_tui.cli.output, mtt_tui.formats.reading, mtt_tui.ui.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "mtt_tui.ui.screens.start" in loaded
    assert not {"mtt_tui.model.answers", "mtt_tui.formats.decoding"}.intersection(loaded)
