"""Takes the screenshots from the running app: python -m screenshots.make [FOLDER]

Needs the `dev` extra, Chromium and the DejaVu Sans Mono font.
"""

import asyncio
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import resvg_py

from mtt_tui.cli.demo import copy_sample
from mtt_tui.formats.load import load_dataset
from tests.reports.browser import screenshot
from tests.ui.driver import User, using

SMALL, MEDIUM, LARGE = (80, 23), (130, 32), (160, 48)


def save(user: User, path: Path) -> None:
    svg = user.app.export_screenshot(title="mtt").replace("Fira Code", "DejaVu Sans Mono")
    path.write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))
    print(path)


async def without_notices(user: User) -> None:
    user.app.clear_notifications()
    await user.pilot.pause()


async def take(folder: Path) -> None:
    async with using(SMALL, truth=Path("flights/truth.tsv")) as user:
        await user.sees("60 cases")
        await user.press("m")
        await user.sees("(•) ASR+NLU", "60 cases")
        save(user, folder / "start.png")
        await user.press("r")
        await user.sees("recognising", "linda-16", seconds=600)
        save(user, folder / "live.png")
        await user.sees("finished", seconds=600)
        await user.press("t")
        await user.sees("proven", seconds=120)
        save(user, folder / "causes.png")
        await user.press("right", "right")
        await user.sees("Denver")
        await user.press("enter", "enter")
        await without_notices(user)
        save(user, folder / "detail.png")
        await user.press("a", "b", "s")
        await user.sees("Save 1 file")
        await without_notices(user)
        save(user, folder / "save.png")
        await user.press("b", "u", "b", "b")
        user.app.clear_notifications()
        await user.pilot.resize_terminal(*LARGE)
        await user.type("/blame:asr")
        await user.press("enter", "b")
        save(user, folder / "results.png")
        await user.press("b")
        await user.pilot.resize_terminal(*MEDIUM)
        await user.press("up", "v")
        await user.sees("compare pipelines")
        await user.press("p", "enter")
        await user.sees("finished", "training size", seconds=600)
        save(user, folder / "comparison.png")
    async with using(SMALL, truth=Path("flights/traffic.tsv")) as user:
        await user.press("r")
        await user.sees("finished", seconds=120)
        await user.press("I")
        await user.sees("Judged on", seconds=600)
        save(user, folder / "improve.png")
    async with using(SMALL, train=Path("flights/project.trsx")) as user:
        Path("calls.txt").write_text(
            "\n".join(row.text for row in load_dataset(Path("flights/traffic.tsv")).rows)
        )
        await user.press("d", "ctrl+u", *"calls.txt", "enter", "ctrl+u", *"draft.tsv", "enter")
        await user.sees("to go", seconds=600)
        save(user, folder / "review.png")
    async with using(SMALL, truth=Path("bikeshop/tests/test_stories.yml")) as user:
        await user.press("r")
        await user.sees("stories · finished", seconds=120)
        await user.press("n", "n", "enter")
        await user.sees("predicted")
        save(user, folder / "story.png")


if __name__ == "__main__":
    target = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent).absolute()
    with tempfile.TemporaryDirectory() as scratch, chdir(copy_sample(Path(scratch))):
        os.environ.pop("NO_COLOR", None)
        os.environ.update(COLORTERM="truecolor", MTT_STATE=f"{scratch}/.mtt")
        asyncio.run(take(target))
        screenshot(min(Path(".mtt/runs").iterdir()).absolute() / "report.html", target / "report.png")
