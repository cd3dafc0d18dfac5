"""Flaws planted in 50 real clips: python -m tests.benchmarks.spoilt_clips"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

import mtt_tui
from mtt_tui.diagnosis.recordings import flaw_of
from mtt_tui.formats.audio.flaws import Flaw
from mtt_tui.formats.load import load_dataset
from mtt_tui.runs.scored import ScoredRun
from tests.benchmarks.targets import Figure, report
from tests.paths import SHARED_DATA

SPEECH = SHARED_DATA / "benchmarks/speech"
ROUNDS = 3


def spoilt(sound, flaw, random):
    """Each has a range of strengths."""
    hiss = random.normal(0, 10 ** (random.uniform(-80, -60) / 20), len(sound))
    if flaw is Flaw.CUT_OFF:
        return sound[: int(len(sound) * random.uniform(0.4, 0.7))]
    if flaw is Flaw.CLIPPED:
        return (sound / abs(sound).max() * random.uniform(4, 20)).clip(-1, 1)
    if flaw is Flaw.QUIET:
        return sound / abs(sound).max() * 10 ** (random.uniform(-55, -40) / 20)
    if flaw is Flaw.OTHER_CHANNEL:
        return np.stack([hiss + sound * random.uniform(0, 0.02), sound], 1)
    return hiss if flaw is Flaw.SILENT else sound


def flaws_found(folder, audio):
    run = mtt_tui.run(
        SPEECH / "truth.tsv", mode="asr+nlu", train=SPEECH / "train.yml", audio=audio, out=folder / "run"
    )
    scored = ScoredRun.load(folder / "run")
    return run.summary, [flaw_of(scored, position) for position in range(len(scored.cases))]


def figures(folder):
    cases = load_dataset(SPEECH / "truth.tsv").cases
    summary, found = flaws_found(folder / "sound", SPEECH / "audio")
    yield Figure("sound clips that are flagged", sum(map(bool, found)), unit="of 50", most=2)
    yield Figure("orders that pass", summary["outcomes"]["passed"], unit="of 50", least=48)
    yield Figure("word error rate", 100 * summary["word_error_rate"], unit="%")
    right = {flaw: [] for flaw in Flaw}
    for seed in range(ROUNDS):
        random, audio = np.random.default_rng(seed), folder / str(seed) / "audio"
        shutil.copytree(SPEECH / "audio", audio)
        planted = [list(Flaw)[turn % len(Flaw)] for turn in random.permutation(len(cases))]
        for position, (case, flaw) in enumerate(zip(cases, planted, strict=True)):
            other = cases[(position + random.integers(1, len(cases))) % len(cases)]
            source = other if flaw is Flaw.OTHER_WORDS else case
            sound, rate = soundfile.read(SPEECH / "audio" / source.audio)
            soundfile.write(audio / case.audio, spoilt(sound, flaw, random), rate)
        for flaw, named in zip(planted, flaws_found(audio.parent, audio)[1], strict=True):
            right[flaw].append(named is flaw)
    for flaw, results in right.items():
        yield Figure(f"named rightly: {flaw}", sum(results), unit=f"of {len(results)}")
    yield Figure("named rightly", 100 * np.mean(np.concatenate(list(right.values()))), unit="%", least=90)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(report(figures(Path(scratch))))
