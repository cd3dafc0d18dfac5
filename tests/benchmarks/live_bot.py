"""Conversations a second, beside a bare httpx loop: python -m tests.benchmarks.live_bot"""

import asyncio
import statistics
import subprocess
import sys
from http.cookiejar import DefaultCookiePolicy
from pathlib import Path
from uuid import uuid4

import httpx

from tests.benchmarks.app_speed import MTT
from tests.benchmarks.targets import Figure, measure
from tests.paths import REPO
from tests.stand_ins.chat_bot import chat_bot, echo_cases

CASES, ROUNDS = 600, 3
BARE = "import asyncio, sys; from tests.benchmarks.live_bot import bare; asyncio.run(bare(*sys.argv[1:]))"


async def bare(at_once, url):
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
        # The bot sets a cookie for each path, and a jar that keeps them all would slow this loop down.
        client.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        await asyncio.gather(*(work(client) for _ in range(int(at_once))))


def seen_by_the_bot(command, seconds, **options):
    """Both sides are timed by one clock, from their first request to their last."""
    with chat_bot() as bot:
        bot.seconds = seconds
        subprocess.run([*command, bot.url], capture_output=True, check=True, **options)
    assert len(bot.asked_at) >= 4 * CASES
    return CASES / (bot.asked_at[-1] - bot.asked_at[0])


def rate():
    Path("e2e.yml").write_text(echo_cases(CASES))
    for seconds, at_once in ((0.02, "4"), (0.02, "16"), (0, "4")):
        ours = [*MTT, "test", "e2e", "e2e.yml", "--concurrency", at_once, "--url"]
        loop = [sys.executable, "-c", BARE, at_once]
        pairs = [
            (seen_by_the_bot(ours, seconds), seen_by_the_bot(loop, seconds, cwd=REPO)) for _ in range(ROUNDS)
        ]
        rates = map(statistics.median, zip(*pairs, strict=True))
        yield Figure(
            f"{1000 * seconds:.0f} ms a reply, {at_once} at once", *rates, "a bare loop", "/s", least=0.9
        )


if __name__ == "__main__":
    sys.exit(measure({"rate": rate}, __doc__))
