"""Runs the demo, also in the app. Run it with an installed mtt's Python, in an empty folder."""

import asyncio
import json
import os
import runpy
import subprocess
import sys
from importlib import metadata
from pathlib import Path

using = runpy.run_path(str(Path(__file__).parents[1] / "ui" / "driver.py"))["using"]


async def run_in_the_app():
    async with using(truth=Path("demo/flights/truth.tsv")) as user:
        await user.sees("60 cases")
        await user.press("r")
        await user.sees("finished")
        await user.press("t")
        await user.sees("proven")


if __name__ == "__main__":
    os.environ.update({name: str(Path(name).absolute()) for name in ("MTT_CACHE", "MTT_STATE", "MTT_CONFIG")})
    done = subprocess.run([sys.executable, "-m", "mtt_tui", "demo", "demo", "--json"], stdout=subprocess.PIPE)
    assert json.loads(done.stdout)["pass_rate"] > 0.5
    asyncio.run(run_in_the_app())
    print(f"mtt works on the lowest versions, with Textual {metadata.version('textual')}")
