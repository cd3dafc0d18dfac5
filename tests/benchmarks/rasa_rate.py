"""mtt's asking rate beside a bare httpx loop, against one real Rasa server.

MTT_TEST_RASA=path/to/rasa python -m tests.benchmarks.rasa_rate [--rows N] [--rounds N] [--model ARCHIVE]
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from mtt_tui.runs.store import RunStore
from tests.engines.rasa.fixtures import LIGHT_BOT, serving, train

TARGET = 0.95
CONCURRENCY = 4


async def bare_rate(url, texts):
    queue = iter(texts)
    parse = url.replace("?", "/model/parse?")

    async def work(client):
        for text in queue:
            (await client.post(parse, json={"text": text})).raise_for_status().json()

    async with httpx.AsyncClient(timeout=60, trust_env=False) as client:
        start = time.monotonic()
        await asyncio.gather(*(work(client) for _ in range(CONCURRENCY)))
        return len(texts) / (time.monotonic() - start)


def mtt_rate(url, truth):
    """By the runner's own clock, which runs from the first request to the last commit to the store."""
    out = Path(tempfile.mkdtemp(dir=truth.parent))
    options = ["--nlu-engine", f"rasa={url}", "--concurrency", str(CONCURRENCY), "--out", out, "--json"]
    mtt = Path(sys.executable).with_name("mtt")
    done = subprocess.run([mtt, "run", truth, *options], cwd=truth.parent, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)["transactions"]["count"] / RunStore(out).activity().seconds


def compare(url, folder, rows, rounds):
    texts = [f"check ticket TK{number:04}" for number in range(rows)]
    truth = folder / "truth.tsv"
    header = "speaker\tcodedWvnm\ttranscription\tannotation\tintent\n"
    truth.write_text(header + "".join(f"\t\t{text}\t\tcheck_ticket\n" for text in texts))
    measures = {"bare": lambda: asyncio.run(bare_rate(url, texts)), "mtt": lambda: mtt_rate(url, truth)}
    asyncio.run(bare_rate(url, texts[:100]))  # warms the server up
    shares = []
    for number in range(rounds):
        # Each goes first in turn, so that a drifting machine favours neither.
        rates = {name: measures[name]() for name in sorted(measures, reverse=number % 2 == 1)}
        shares.append(rates["mtt"] / rates["bare"])
        print(f"bare {rates['bare']:.0f}/s  mtt {rates['mtt']:.0f}/s  {shares[-1]:.1%}", flush=True)
    return statistics.median(shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--model", type=Path, help="default: a light model, trained first")
    options = parser.parse_args()
    if not (rasa := os.environ.get("MTT_TEST_RASA")):
        parser.error("set MTT_TEST_RASA to a `rasa` executable")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sources = (LIGHT_BOT / "config.yml", LIGHT_BOT / "nlu.yml")
        with serving(Path(rasa), options.model or train(rasa, *sources, folder / "light.tar.gz")) as url:
            share = compare(url, folder, options.rows, options.rounds)
    print(f"median {share:.1%} of the bare loop, at concurrency {CONCURRENCY}; the target is {TARGET:.0%}")
    return share < TARGET


if __name__ == "__main__":
    sys.exit(main())
