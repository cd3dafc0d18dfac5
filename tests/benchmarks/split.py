"""`mtt data split nlu` beside `rasa data split nlu`: each whole command, on the same files.

MTT_TEST_RASA=path/to/rasa python -m tests.benchmarks.split [--rounds N]
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml
from tests.paths import SHARED_DATA

TARGET = 5


def inputs(folder):
    carbon = load_dataset(SHARED_DATA / "rasa/public/carbon-bot/data/nlu.yml")
    sample = folder / "carbon.yml"
    sample.write_text(format_rasa_yaml(random.Random(0).sample(carbon.cases, 1000), carbon.lexicon))
    return {"carbon-bot": sample, "HWU64": SHARED_DATA / "benchmarks/hwu64/train.yml"}


def seconds(program, data, out):
    """Wall time, then CPU time."""
    command = [program, "data", "split", "nlu", "-u", data, "--random-seed", "1", "--out", out]
    environment = {**os.environ, "RASA_TELEMETRY_ENABLED": "false"}
    start, before = time.monotonic(), os.times()
    subprocess.run(command, cwd=out.parent, env=environment, check=True, capture_output=True)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.monotonic() - start, cpu


def training_counts(out):
    return Counter(case.intent for case in load_dataset(out / "training_data.yml").cases)


def compare(name, data, folder, rounds):
    programs = {"mtt": Path(sys.executable).with_name("mtt"), "rasa": os.environ["MTT_TEST_RASA"]}
    times = {label: [] for label in programs}
    for _ in range(rounds):
        for label, program in programs.items():
            times[label].append(seconds(program, data, folder / label))
    (wall, cpu), (rasa_wall, rasa_cpu) = (
        map(statistics.median, zip(*t, strict=True)) for t in times.values()
    )
    ours, theirs = (training_counts(folder / label) for label in programs)
    print(
        f"{name}, {len(load_dataset(data).cases):,} examples: mtt {wall:.2f} s (CPU {cpu:.2f}), "
        f"Rasa {rasa_wall:.2f} s (CPU {rasa_cpu:.2f}): {rasa_wall / wall:.1f} times faster, target {TARGET}. "
        f"Training examples: {ours.total():,} and {theirs.total():,}; "
        f"intents whose counts differ: {len((ours - theirs) | (theirs - ours))}"
    )
    return rasa_wall / wall >= TARGET


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    if not os.environ.get("MTT_TEST_RASA"):
        parser.error("set MTT_TEST_RASA to Rasa's executable")
    with tempfile.TemporaryDirectory() as scratch:
        met = [compare(name, data, Path(scratch), rounds) for name, data in inputs(Path(scratch)).items()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
