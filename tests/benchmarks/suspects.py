"""How well wrong intent labels are found: `python -m tests.benchmarks.suspects [--held-out]`.

Corrupts 3% of the labels of each test set, and counts every row that is flagged, for whatever reason.
Thresholds are chosen with `--held-out`, which reads only the training files. Exits 1 if a target is missed.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import mean

from mtt_tui.diagnosis.nearest import Nearest
from mtt_tui.diagnosis.suspects.find import find_suspects
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.judge import judge
from tests.paths import REPO, SHARED_DATA

SETS = ("hwu64", "banking77")
SEEDS = range(20)
CORRUPTED_SHARE = 0.03
HELD_OUT_SHARE = 0.15
FEW_SAMPLES = 10
# The least precision and recall. Few wrong labels can be told from a weak model's errors.
TARGETS = {"usual": (0.55, 0.75), "few samples": (0.6, 0.1), "weak engine": (0.6, 0.1)}


def held_out_files(train, folder):
    """A test file and a training file, both cut from `train`."""
    lines = train.read_text(encoding="utf-8").splitlines(keepends=True)
    examples = [case.line for case in load_dataset(train).cases]
    held = set(random.Random(0).sample(examples, round(len(examples) * HELD_OUT_SHARE)))
    for name, left_out in (("test.yml", set(examples) - held), ("train.yml", held)):
        kept = (line for number, line in enumerate(lines, 1) if number not in left_out)
        (folder / name).write_text("".join(kept), encoding="utf-8")
    return folder / "test.yml", folder / "train.yml"


def few_samples(train, folder):
    by_intent = defaultdict(list)
    for case in load_dataset(train).cases:
        by_intent[case.intent].append(case)
    rng = random.Random(0)
    kept = [case for own in by_intent.values() for case in rng.sample(own, min(FEW_SAMPLES, len(own)))]
    (folder / "few.yml").write_text(format_rasa_yaml(kept), encoding="utf-8")
    return folder / "few.yml"


def answered_run(name, folder, held_out, set_up="usual"):
    test, train = (SHARED_DATA / "benchmarks" / name / file for file in ("test.yml", "train.yml"))
    if held_out:
        test, train = held_out_files(train, folder)
    if set_up == "few samples":
        train = few_samples(train, folder)
    command = [sys.executable, "-m", "mtt_tui", "run", test, "--train", train, "--out", folder / "run"]
    if set_up == "weak engine":
        command += ["--nlu-engine", "tests.benchmarks.weak_engine:interpret"]
    environment = os.environ | {"WEAK_TRAINING": str(train), "PYTHONPATH": str(REPO)}
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=environment)
    if done.returncode not in (0, 1):
        sys.exit(f"mtt run {test} ended with status {done.returncode}:\n{done.stderr}")
    return ScoredRun.load(folder / "run")


def at_random(run, position, rng):
    return rng.choice(sorted({case.intent for case in run.cases} - {run.cases[position].intent}))


def to_runner_up(run, position, rng):
    """The likeliest wrong intent. Where the engine is wrong that is its answer, so the row passes."""
    ranking = run.answers[position].nlu.ranking
    return next(reading.intent for reading in ranking if reading.intent != run.cases[position].intent)


def trial(run, nearest, wrong_intent, seed):
    """Precision and recall for one corruption, after which the run is as it was."""
    rng = random.Random(seed)
    cases, verdicts = list(run.cases), list(run.verdicts)
    corrupted = rng.sample(range(len(cases)), round(len(cases) * CORRUPTED_SHARE))
    for position in corrupted:
        run.cases[position] = replace(cases[position], intent=wrong_intent(run, position, rng))
        run.verdicts[position] = judge(run.cases[position], run.answers[position], run.rules)
    flagged = find_suspects(run, nearest).keys()
    run.cases[:], run.verdicts[:] = cases, verdicts
    found = len(flagged & set(corrupted))
    return found / max(len(flagged), 1), found / len(corrupted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="test on a part of each training file")
    held_out = parser.parse_args().held_out
    if not SHARED_DATA.is_dir():
        parser.error(f"the test sets are not in {SHARED_DATA}; set MTT_TEST_DATA to their folder")
    print(f"{'set':<10} {'set-up':<12} {'accuracy':>8} {'corrupted':<13} {'precision':>9} {'recall':>7}")
    missed = False
    for set_up, name in product(TARGETS, SETS):
        with tempfile.TemporaryDirectory() as folder:
            run = answered_run(name, Path(folder), held_out, set_up)
            nearest, about = (
                Nearest(run),
                f"{name:<10} {set_up:<12} {run.summary()['intent']['accuracy']:>8.1%}",
            )
            for how in (at_random, to_runner_up):
                trials = [trial(run, nearest, how, seed) for seed in SEEDS]
                precision, recall = map(mean, zip(*trials, strict=True))
                met = precision >= TARGETS[set_up][0] and recall >= TARGETS[set_up][1]
                figures = f"{precision:>9.1%} {recall:>7.1%}{'' if met else '  MISSED'}"
                print(f"{about} {how.__name__.replace('_', ' '):<13} {figures}", flush=True)
                missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
