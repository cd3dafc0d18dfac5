"""Train and test on HWU64, beside Rasa's light pipeline: `python -m tests.benchmarks.versus_rasa RASA`.

Times whole commands, each side from an empty cache, and exits 1 if a target is missed. Rasa takes about
12 minutes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.paths import SHARED_DATA

HWU64 = SHARED_DATA / "benchmarks/hwu64"
LIGHT_PIPELINE = SHARED_DATA / "rasa/ferry/config_light.yml"
TIMES_FASTER = 20
POINTS_BETTER = 3


class Result(NamedTuple):
    wall: float
    cpu: float
    accuracy: float


def children_cpu():
    times = os.times()
    return times.children_user + times.children_system


def timed(label, command, folder):
    """Wall and CPU seconds, those of the command's own children included."""
    private = {"MTT_CACHE": folder, "MTT_STATE": folder, "RASA_TELEMETRY_ENABLED": "false"}
    started, used = time.perf_counter(), children_cpu()
    done = subprocess.run(command, cwd=folder, env=os.environ | private, capture_output=True, text=True)
    wall, cpu = time.perf_counter() - started, children_cpu() - used
    if done.returncode:
        sys.exit(f"{label} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
    print(f"{label:<15} {wall:7.1f} s wall {cpu:7.1f} s CPU   load {os.getloadavg()[0]:.1f}", flush=True)
    return wall, cpu


def train_and_test(name, program, *train_options):
    train = [*program, "train", "nlu", "-u", HWU64 / "train.yml", *train_options]
    test = [*program, "test", "nlu", "-u", HWU64 / "test.yml", "--no-plot"]
    with tempfile.TemporaryDirectory() as folder:
        seconds = timed(f"{name} train nlu", train, folder), timed(f"{name} test nlu", test, folder)
        report = json.loads(Path(folder, "results/intent_report.json").read_text(encoding="utf-8"))
    print(f"{name} intent accuracy {report['accuracy']:.2%}", flush=True)
    return Result(*map(sum, zip(*seconds, strict=True)), report["accuracy"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rasa", type=Path, help="Rasa 3's executable")
    executable = parser.parse_args().rasa.absolute()
    if not HWU64.is_dir():
        parser.error(f"the test sets are not in {SHARED_DATA}; set MTT_TEST_DATA to their folder")
    rasa = train_and_test("rasa", [executable], "-c", LIGHT_PIPELINE)
    ours = train_and_test("mtt", [sys.executable, "-m", "mtt_tui"])
    figures = (
        ("times faster, wall", rasa.wall / ours.wall, TIMES_FASTER),
        ("times faster, CPU", rasa.cpu / ours.cpu, TIMES_FASTER),
        ("points more accurate", 100 * (ours.accuracy - rasa.accuracy), POINTS_BETTER),
    )
    for name, value, least in figures:
        print(f"{name:<21} {value:5.1f}  target >= {least}{'' if value >= least else '  MISSED'}")
    return int(any(value < least for _, value, least in figures))


if __name__ == "__main__":
    sys.exit(main())
