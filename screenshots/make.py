"""Takes the screenshots and the README's recording from the running app: python -m screenshots.make [FOLDER]

Needs the `dev` extra, Chromium and the DejaVu Sans Mono font.
"""

import asyncio
import os
import sys
import tempfile
from contextlib import chdir
from io import BytesIO
from pathlib import Path

import resvg_py
from PIL import Image

from mtt_tui.cli.demo import copy_sample
from mtt_tui.formats.load import load_dataset
from tests.reports.browser import screenshot
from tests.ui.driver import User, using

SMALL, MEDIUM = (80, 23), (130, 32)


def picture(user: User) -> bytes:
    svg = user.app.export_screenshot(title="mtt").replace("Fira Code", "DejaVu Sans Mono")
    return bytes(resvg_py.svg_to_bytes(svg_string=svg))


def save(user: User, path: Path) -> None:
    path.write_bytes(picture(user))
    print(path)


async def record(folder: Path) -> None:
    """The tutorial's job, a frame for each key."""
    steps = [
        ((), "190 cases", None),
        (("r",), "failures only", None),
        (("t",), "pulls to", None),
        (("A", "ctrl+u", *"how much is parking"), "iBaggageRules", "ask.png"),
        (("escape", "I"), "Judged on", "improve.png"),
        (("s",), "Save 1 file", None),
    ]
    frames = []
    async with using(SMALL, truth=Path("flights/traffic.tsv")) as user:
        for keys, sign, still in steps:
            await user.press(*keys)
            await user.sees(sign, seconds=600)
            await user.pilot.pause(2)
            await without_notices(user)
            frames.append(Image.open(BytesIO(picture(user))).convert("RGB"))
            if still:
                save(user, folder / still)
    frames[0].save(folder / "tour.gif", save_all=True, append_images=frames[1:], duration=3500, loop=0)


async def without_notices(user: User) -> None:
    user.app.clear_notifications()
    await user.pilot.pause()


async def take(folder: Path) -> None:
    await record(folder)
    async with using(SMALL, truth=Path("flights/truth.tsv")) as user:
        await user.sees("60 cases")
        await user.press("M")
        await user.sees("(•) ASR+NLU", "60 cases")
        save(user, folder / "start.png")
        await user.press("r")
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
        await user.press("b", "u")
    async with using(MEDIUM, truth=Path("flights/project.trsx")) as user:
        await user.sees("191 cases")
        await user.press(":split")
        await user.sees("compare pipelines")
        await user.press("p", "enter")
        await user.sees("finished", "training size", seconds=600)
        save(user, folder / "comparison.png")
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
        await user.press("n", "enter")
        await user.sees("got")
        save(user, folder / "story.png")


if __name__ == "__main__":
    target = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent).absolute()
    with tempfile.TemporaryDirectory() as scratch, chdir(copy_sample(Path(scratch))):
        os.environ.pop("NO_COLOR", None)
        os.environ.update(COLORTERM="truecolor", MTT_STATE=f"{scratch}/.mtt")
        asyncio.run(take(target))
        screenshot(next(Path(".mtt/runs").glob("*traffic")).absolute() / "report.html", target / "report.png")
