"""Conversations a second, beside a bare httpx loop: python -m tests.benchmarks.live_bot"""

import asyncio
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from uuid import uuid4

import httpx

from mtt_tui.runs.store import RunStore
from tests.benchmarks.app_speed import MTT
from tests.benchmarks.targets import Figure, measure
from tests.paths import REPO
from tests.stand_ins.chat_bot import chat_bot, echo_cases

CASES, ROUNDS = 600, 3
BARE = "import asyncio, sys; from tests.benchmarks.live_bot import bare; asyncio.run(bare(*sys.argv[1:]))"


async def bare(url, at_once):
    """The requests that mtt makes: three messages, then the tracker."""
    queue = iter(range(CASES))

    async def work(client):
        for number in queue:
            sender = uuid4().hex
            for text in (f"a{number}", "b", "c"):
                (
                    await client.post(
                        f"{url}/webhooks/rest/webhook", json={"sender": sender, "message": text}
                    )
                ).json()
            (await client.get(f"{url}/conversations/{sender}/tracker?include_events=ALL")).json()

    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    async with httpx.AsyncClient(timeout=60, trust_env=False, limits=limits) as client:
        began = time.monotonic()
        await asyncio.gather(*(work(client) for _ in range(int(at_once))))
    print(CASES / (time.monotonic() - began))


def rate():
    Path("e2e.yml").write_text(echo_cases(CASES))
    for seconds, at_once in ((0.02, 4), (0.02, 16), (0, 4)):
        pairs = []
        for _ in range(ROUNDS):
            with chat_bot() as bot:
                bot.seconds = seconds
                command = [
                    *MTT,
                    "test",
                    "e2e",
                    "e2e.yml",
                    "--url",
                    bot.url,
                    "--concurrency",
                    str(at_once),
                    "--json",
                ]
                folder = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["run"]
                loop = [sys.executable, "-c", BARE, bot.url, str(at_once)]
                plain = float(subprocess.check_output(loop, cwd=REPO))
            pairs.append((CASES / RunStore(Path(folder)).activity().seconds, plain))
        rates = map(statistics.median, zip(*pairs, strict=True))
        yield Figure(
            f"{1000 * seconds:.0f} ms a reply, {at_once} at once", *rates, "a bare loop", "/s", least=0.9
        )


if __name__ == "__main__":
    sys.exit(measure({"rate": rate}, __doc__))
