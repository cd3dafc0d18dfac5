"""Accuracy of the built-in engines on public test sets: `python -m tests.benchmarks.accuracy [NAME ...]`.

Prints each figure beside its target, and exits 1 if one is missed.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path

from mtt_tui.text.normalise import normalise
from tests.paths import REPO, SHARED_DATA

CONFIGS = REPO / "sample_data" / "configs"


@dataclass(frozen=True)
class Benchmark:
    truth: str
    train: str
    targets: dict[str, float | None]
    """The least value for each dotted key of the run's summary; `None` only shows the figure."""
    mode: str = "nlu"
    config: str | None = None
    """A training config in sample_data/configs/."""


def _public(name, targets, config=None):
    return Benchmark(f"benchmarks/{name}/test.yml", f"benchmarks/{name}/train.yml", targets, config=config)


BENCHMARKS = {
    "hwu64": _public("hwu64", {"intent.accuracy": 0.885, "entities.f1": 0.75}),
    "hwu64-minilm": _public("hwu64", {"intent.accuracy": 0.915, "entities.f1": 0.75}, "minilm.yml"),
    "snips": _public("snips", {"intent.accuracy": 0.98, "entities.f1": 0.94}),
    "banking77": _public("banking77", {"intent.accuracy": None}),
    "mix": Benchmark(
        "mix/mtt-sample/truth.tsv", "mix/trsx/nuance-travel.en-US.trsx", {"transactions.passed": 17}
    ),
    "speech": Benchmark(
        "benchmarks/speech/truth.tsv", "benchmarks/speech/train.yml", {"passed_as_heard": 44}, "asr+nlu"
    ),
}


def run(benchmark, folder):
    """The run's summary and its cases."""
    truth, train, out = SHARED_DATA / benchmark.truth, SHARED_DATA / benchmark.train, folder / "run"
    options = ["--mode", benchmark.mode, "--json", "--out", out]
    environment = os.environ | {"MTT_STATE": str(folder)}
    if benchmark.mode == "nlu":
        # An empty cache measures this code's training. A speech run needs the real one, which holds Whisper.
        environment["MTT_CACHE"] = str(folder)

    def mtt(*arguments):
        command = [sys.executable, "-m", "mtt_tui", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=environment)
        if done.returncode not in (0, 1) or not done.stdout:
            sys.exit(f"mtt {arguments[0]} ended with status {done.returncode}:\n{done.stderr}")
        return done.stdout.strip()

    if benchmark.config:
        options += ["--model", mtt("train", "nlu", "-u", train, "-c", CONFIGS / benchmark.config)]
    else:
        options += ["--train", train]
    summary = json.loads(mtt("run", truth, *options))
    return summary, json.loads((out / "out.json").read_text(encoding="utf-8"))["cases"]


def figures(benchmark, summary, cases):
    """Each figure's name, value and target, and whether it meets the target."""
    # A clip that passed on its transcription, because nothing was heard, is not right.
    passed_as_heard = sum(case["status"] == "passed" and not case["asr_fallback"] for case in cases)
    for key, least in benchmark.targets.items():
        value = reduce(getitem, key.split("."), summary | {"passed_as_heard": passed_as_heard})
        if least is None:
            yield key, value, "none", True
        else:
            yield key, value, f">= {least}", value is not None and value >= least
    if benchmark.mode != "nlu":
        ours, theirs = summary["word_error_rate"], jiwer_rate(cases)
        yield "word_error_rate", ours, f"jiwer's {theirs:.4g}", math.isclose(ours, theirs, abs_tol=1e-9)


def jiwer_rate(cases):
    import jiwer

    said = [normalise(case["transcription"]) for case in cases]
    return jiwer.wer(said, [normalise(case["heard"] or "") for case in cases])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all)")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is named {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    if not SHARED_DATA.is_dir():
        parser.error(f"the test sets are not in {SHARED_DATA}; set MTT_TEST_DATA to their folder")
    print(f"{'set':<12} {'cases':>5}  {'figure':<20} {'value':>7}  target")
    missed = False
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            summary, cases = run(BENCHMARKS[name], Path(folder))
        for figure, value, target, met in figures(BENCHMARKS[name], summary, cases):
            shown = "null" if value is None else f"{value:.4g}"
            verdict = "" if met else "  MISSED"
            print(f"{name:<12} {len(cases):>5}  {figure:<20} {shown:>7}  {target}{verdict}", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
