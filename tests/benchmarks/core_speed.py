"""The speed of all but the app, beside its baselines: python -m tests.benchmarks.core_speed [PART...]"""

import csv
import os
import random
import statistics
import string
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import jiwer

from mtt_tui.config.options import RunOptions, ScoringOptions
from mtt_tui.engines.whisper.models import prepare_model
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.modes import Mode
from mtt_tui.scoring.align import word_errors
from mtt_tui.scoring.rules import Rules
from mtt_tui.text.normalise import normalise
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.run import NewRun
from tests.benchmarks.large_set import TRAINING, write_large_truth
from tests.benchmarks.targets import Figure, in_scratch_folder, report
from tests.paths import REPO, SHARED_DATA

MTT = Path(sys.executable).with_name("mtt")
SPEECH = SHARED_DATA / "benchmarks/speech"
LARGE, MEDIUM = 100_000, 10_000
ERROR_RATE = 0.15
CLIPS = 12
RELEASE = "66b45fc"

# A child's peak memory starts at its parent's, so a small process of its own starts the one to be measured.
_METER = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""
_WITH_PANDAS = """
import sys, pandas, sklearn.metrics
table = pandas.read_csv(sys.argv[1])
print(sklearn.metrics.classification_report(table.label, table.predicted_node, zero_division=0))
"""


def cost(*command):
    """The CPU seconds and the peak megabytes of a whole process."""
    meter = subprocess.run([sys.executable, "-c", _METER, *command], capture_output=True, text=True)
    status, seconds, megabytes = map(float, meter.stdout.split())
    assert status in (0, 1), meter.stderr
    assert "Traceback" not in meter.stderr, meter.stderr
    return seconds, megabytes


def timed(work, *arguments):
    began = time.process_time()
    result = work(*arguments)
    return time.process_time() - began, result


def usage():
    pairs = [(cost(MTT, "--help")[0], cost(sys.executable, "-c", "import argparse")[0]) for _ in range(15)]
    yield Figure(
        "mtt --help, CPU", *map(statistics.median, zip(*pairs, strict=True)), "import argparse", most=5
    )


def alignment():
    chance = random.Random(0)
    said = [normalise(case.text) for case in islice(cycle(load_dataset(TRAINING).cases), LARGE)]
    vocabulary = sorted({word for text in said for word in text.split()})
    heard = [_misheard(text, vocabulary, chance) for text in said]
    ours, our_rate = timed(_pooled_error_rate, said, heard)
    theirs, their_rate = timed(jiwer.wer, said, heard)
    assert our_rate == their_rate
    yield Figure("word alignment, 100,000 pairs, CPU", LARGE / ours, LARGE / theirs, "jiwer", "/s", least=5)


def _misheard(text, vocabulary, chance):
    words = []
    for word in text.split():
        other = chance.choice(vocabulary)
        words += chance.choice([[], [other], [word, other]]) if chance.random() < ERROR_RATE else [word]
    return " ".join(words)


def _pooled_error_rate(said, heard):
    # Strict, since jiwer does not normalise either.
    rules = Rules(ScoringOptions(strict=True), Mode.ASR)
    errors = [word_errors(one, other, rules) for one, other in zip(said, heard, strict=True)]
    return sum(each.total for each in errors) / sum(each.length for each in errors)


def whole_run():
    def cost_of(rows):
        return cost(MTT, "run", write_large_truth(Path(f"truth-{rows}.tsv"), rows), "--train", TRAINING)

    cost_of(1)  # Caches the model: training would add the same to both sides, and flatter the ratio.
    (medium, _), (large, megabytes) = cost_of(MEDIUM), cost_of(LARGE)
    yield Figure("local NLU run, 100,000 rows, CPU", large, medium, "10,000 rows", most=12)
    yield Figure("local NLU run, 100,000 rows, memory", megabytes, unit="MB", most=600)


def recorded_answers():
    """Curekart's answers from Rasa, of which three in five are wrong; then HWU64's, with their entities."""
    with (SHARED_DATA / "benchmarks/curekart/recorded/rasa.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    chance = random.Random(0)
    with Path("answers.csv").open("w", newline="") as file:
        csv.writer(file).writerow(header)
        for text, label, got, score in islice(cycle(rows), LARGE):
            # No two rows are alike, so that no cache makes repeats cheap.
            word = "".join(chance.choices(string.ascii_lowercase, k=6))
            csv.writer(file).writerow([f"{word} {text}", label, got, float(score) - chance.random() / 1e4])
    theirs = cost(sys.executable, "-c", _WITH_PANDAS, "answers.csv")
    ours = cost(MTT, "run", "answers.csv", "--reject-intent", "NO_NODES_DETECTED", "--out", "recorded")
    yield Figure("100,000 recorded answers, CPU", ours[0], most=20)
    yield Figure("100,000 recorded answers, memory", ours[1], unit="MB", most=400)
    yield Figure("the same beside a plain report, CPU", ours[0], theirs[0], "pandas and scikit-learn")
    yield Figure(
        "the same beside a plain report, memory", ours[1], theirs[1], "pandas and scikit-learn", "MB"
    )
    yield Figure("mtt report on that run, CPU", cost(MTT, "report", "recorded")[0])
    cost(MTT, "run", write_large_truth(Path("hwu64.tsv"), LARGE), "--train", TRAINING, "--out", "hwu64")
    seconds, megabytes = cost(MTT, "run", "hwu64/results.tsv")
    yield Figure("the same with entities, CPU", seconds, most=20)
    yield Figure("the same with entities, memory", megabytes, unit="MB", most=400)


def beside_release(rounds=2):
    """In turns, against the first release, which git has. Each has its model cached."""
    Path("release").mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=REPO, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-xC", "release"], input=archive, check=True)

    def cost_of(source, rows):
        setting = f"PYTHONPATH={source}", f"MTT_CACHE={Path('caches', source.name).absolute()}"
        truth = write_large_truth(Path(f"truth-{rows}.tsv"), rows)
        return cost("env", *setting, sys.executable, "-m", "mtt_tui", "run", truth, "--train", TRAINING)

    sources = (REPO, Path("release").absolute())
    for source in sources:
        cost_of(source, 1)
    turns = [[cost_of(source, LARGE) for source in sources] for _ in range(rounds)]
    for index, (name, unit, most) in enumerate((("CPU", "s", 0.5), ("memory", "MB", 1))):
        ours, theirs = (statistics.mean(turn[side][index] for turn in turns) for side in (0, 1))
        yield Figure(f"local NLU run, 100,000 rows, {name}", ours, theirs, RELEASE, unit, most=most)


class AskingClock(Listener):
    """Times a run from its first question to its reports, which leaves out loading the model."""

    began = None

    def opened(self, folder):
        self.began = time.perf_counter(), time.process_time()

    def progressed(self, activity, done):
        if self.began:
            self.seconds, self.cpu = time.perf_counter() - self.began[0], time.process_time() - self.began[1]
            self.began = None


def asr():
    """By the wall clock, so it needs an idle machine."""
    bare = _bare_whisper_seconds(load_dataset(SPEECH / "truth.tsv").cases[:CLIPS])
    job, clock = NewRun(RunOptions(SPEECH / "truth.tsv", mode=Mode.ASR, limit=CLIPS)), AskingClock()
    job.run_to_end(clock)
    counts = job.result.overview["transactions"]
    assert counts["passed"] + counts["failed"] == CLIPS, counts
    yield Figure("local ASR, clips", CLIPS / clock.seconds, CLIPS / bare, "faster-whisper", "/s", least=0.95)
    yield Figure("local ASR, cores in use", clock.cpu / clock.seconds, unit="cores", least=1.5)


def _bare_whisper_seconds(cases):
    """One clip after another on every core, decoded as mtt decodes."""
    from faster_whisper import WhisperModel

    model = WhisperModel(
        str(prepare_model(None).folder), "cpu", compute_type="int8", cpu_threads=os.cpu_count()
    )
    options = {"beam_size": 1, "temperature": 0.0, "vad_filter": True, "without_timestamps": True}

    def hear(case):
        list(model.transcribe(str(SPEECH / "audio" / case.audio), "en", **options)[0])

    hear(cases[0])
    began = time.perf_counter()
    for case in cases:
        hear(case)
    return time.perf_counter() - began


PARTS = {
    "help": usage,
    "alignment": alignment,
    "run": whole_run,
    "recorded": recorded_answers,
    "release": beside_release,
    "asr": asr,
}


def figures(names=PARTS):
    return in_scratch_folder(PARTS[name] for name in names)


if __name__ == "__main__":
    sys.exit(report(figures(sys.argv[1:] or PARTS)))
