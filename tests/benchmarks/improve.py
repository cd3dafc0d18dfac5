"""Whether `mtt improve` is right about new cases: python -m tests.benchmarks.improve [PART ...]

Each test set is split in two by text. `improve` sees one half, and the other is scored after `--apply`.
Exits 1 on a missed target.
"""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import mtt_tui
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.mix.rewrite import with_excluded
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.text.normalise import text_identity
from tests.benchmarks.targets import Figure, measure
from tests.paths import SHARED_DATA

SETS = SHARED_DATA / "benchmarks"
KINDS = ("threshold", "add_cases", "settle_conflicts", "drop_suspects", "pipeline")
OUT_OF_SCOPE = "NO_NODES_DETECTED"


def mtt(folder, *arguments):
    """Its JSON; `None` for an option that has nothing to try."""
    command = [sys.executable, "-m", "mtt_tui", *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    assert done.returncode in (0, 1) or "was not tried" in done.stderr, done.stderr
    return json.loads(done.stdout) if done.stdout else None


def project(name, cases):
    """A folder with the cases in two halves."""
    (folder := Path(name).absolute()).mkdir()
    for side, half in enumerate(("seen", "other")):
        own = [case for case in cases if zlib.crc32(text_identity(case.text, "en").encode()) % 2 == side]
        (folder / f"{half}.tsv").write_text(format_truth(own))
    return folder


def applied(folder, kind, flags, scoring=()):
    """In a copy of the project: the option, its seconds, and the other half's summary afterwards."""
    copy = shutil.copytree(folder, f"{folder}-{kind}")
    began = time.perf_counter()
    found = mtt(copy, "improve", "seen", "--apply", kind)
    seconds = time.perf_counter() - began
    return found and (found["options"][0], seconds, mtt(copy, "run", "other.tsv", *flags, *scoring))


def judged(name, option, before, after, metric="pass_rate"):
    label, gain = f"{name}: {option['kind']}", 100 * (after[metric] - before[metric])
    print(
        f"  {option['sentence']}: {option['now']:.1%} to {option['expected']:.1%}, {option['verdict']}."
        f" The other half: {before[metric]:.1%} to {after[metric]:.1%}."
    )
    yield Figure(f"{label}, miss", 100 * abs(option["expected"] - after[metric]), unit="points", most=8)
    if option["verdict"] == "better":
        yield Figure(f"{label}, gain", gain if metric == "pass_rate" else -gain, unit="points", least=0)


def every_option(name, folder, train, scoring=(), kinds=KINDS):
    flags = ("--train", train)
    began = time.perf_counter()
    mtt(folder, "run", "seen.tsv", *flags, "--limit", 1)
    training = time.perf_counter() - began
    mtt(folder, "run", "seen.tsv", *flags, "--out", "seen")
    before = mtt(folder, "run", "other.tsv", *flags, *scoring)
    for kind in kinds:
        if not (result := applied(folder, kind, flags, scoring)):
            print(f"  {name}: {kind} has nothing to try")
            continue
        option, seconds, after = result
        yield from judged(name, option, before, after)
        if name == "hwu64":
            yield Figure(f"{name}: {kind}, time", seconds, training, "a plain training", most=4)
        if (name, kind) == ("curekart", "add_cases"):
            lost = before["scope"]["in_scope_accuracy"] - after["scope"]["in_scope_accuracy"]
            yield Figure(
                "its gain", 100 * (after["pass_rate"] - before["pass_rate"]), unit="points", least=35
            )
            yield Figure("its loss in scope", max(100 * lost, 0), unit="points", most=5)


def public_set(name, suffix=".yml", scoring=()):
    folder = project(name, load_dataset(SETS / name / f"test{suffix}").cases)
    shutil.copyfile(SETS / name / f"train{suffix}", folder / f"train{suffix}")
    yield from every_option(name, folder, f"train{suffix}", scoring)


def wrong_labels():
    """BANKING77 with a tenth of its training labels made wrong."""
    folder = project("wrong", load_dataset(SETS / "banking77/test.yml").cases)
    samples, chance = load_dataset(SETS / "banking77/train.yml").cases, random.Random(0)
    spoilt = [
        replace(s, intent=chance.choice(samples).intent) if chance.random() < 0.1 else s for s in samples
    ]
    (folder / "train.yml").write_text(format_rasa_yaml(spoilt))
    yield from every_option("wrong labels", folder, "train.yml", kinds=["drop_suspects"])


def mix_project():
    """Every second sample is held out of training."""
    path = SHARED_DATA / "mix/trsx/nuance-travel.en-US.trsx"
    cases = load_dataset(path).cases
    folder = project("mix", cases[::2])
    (folder / "project.trsx").write_text(with_excluded(read_text(path), range(0, len(cases), 2)))
    yield from every_option("mix", folder, "project.trsx")


def vocabulary():
    folder = project("speech", load_dataset(SETS / "speech/truth.tsv").cases)
    flags = ("--mode", "asr", "--audio", SETS / "speech/audio", "--degrade", "phone")
    mtt(folder, "run", "seen.tsv", *flags, "--out", "seen")
    before = mtt(folder, "run", "other.tsv", *flags)
    option, _, after = applied(folder, "vocabulary", flags)
    print(" ", *option["details"])
    yield from judged("speech", option, before, after, "word_error_rate")
    left = after["word_error_rate"] / before["word_error_rate"]
    yield Figure("speech: word errors taken off", 100 * (1 - left), unit="%", least=100 / 3)


def useless(runs=100):
    """Every label is drawn at random, so whatever an engine answers, a quarter of new cases pass."""
    texts = [case.text for case in load_dataset(SETS / "banking77/train.yml").cases]
    flattered = 0
    for seed in range(runs):
        chance = random.Random(seed)
        rows = [f"{text}\t{chance.choice(['a', 'b', 'c', 'oos'])}\n" for text in chance.sample(texts, 400)]
        for name, own in (("train.tsv", rows[:150]), ("truth.tsv", rows[150:])):
            Path(name).write_text("text\tintent\n" + "".join(row for row in own if '"' not in row))
        options = mtt_tui.improve(mtt_tui.run("truth.tsv", train="train.tsv")).summary["options"]
        assert len(options) >= 2
        flattered += any(option["verdict"] == "better" for option in options)
    yield Figure(f"useless changes called better, of {runs}", flattered, unit="runs", most=runs / 20)


def speed():
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    mtt(".", "run", SETS / "curekart/test.csv", "--train", SETS / "curekart/train.csv", "--out", "whole")
    command, before = [sys.executable, "-m", "mtt_tui", "improve", "whole"], cpu()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        began = time.perf_counter()
        first = next(time.perf_counter() - began for line in process.stderr if "→" in line)
        process.communicate()
    # No more CPU than every core's whole time can have been used by then.
    yield Figure("curekart: first result, CPU at most", first * os.cpu_count(), most=10)
    yield Figure("curekart: all results, CPU", cpu() - before, most=60)


PARTS = {
    "curekart": partial(public_set, "curekart", ".csv", ("--reject-intent", OUT_OF_SCOPE)),
    **{name: partial(public_set, name) for name in ("hwu64", "snips", "banking77")},
    "wrong_labels": wrong_labels,
    "mix": mix_project,
    "vocabulary": vocabulary,
    "useless": useless,
    "speed": speed,
}


if __name__ == "__main__":
    sys.exit(measure(PARTS, __doc__))
