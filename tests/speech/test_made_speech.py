"""`--speak` and `--degrade`."""

import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from mtt_tui.formats.audio.degrading import degraded
from mtt_tui.formats.audio.wav import read_clip, samples
from tests.engines.whisper.fixtures import whisper_model  # noqa: F401
from tests.paths import SAMPLE
from tests.stand_ins.fixtures import RATE, voice
from tests.ui.driver import using

SPEAKER = """
import shutil, sys, time
text = sys.stdin.read().strip()
print(text, file=open("spoken.log", "a"))
if "hang" in text:
    time.sleep(600)
if "fail" in text:
    sys.exit(f"no voice for {sys.argv[2:]}")
shutil.copy("voice.wav", sys.argv[1])
"""
needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")


@pytest.fixture
def spoken(mtt, bench):
    Path("speaker.py").write_text(SPEAKER)
    soundfile.write("voice.wav", voice(), RATE)
    asr = bench.asr({"1.wav": {}})
    Path("asr.json").write_text('{"$default": {"text": "hello"}}')

    def run(*texts, flags=(), arguments=""):
        bench.truth(*((text, "greet") for text in texts))
        command = f"{shlex.quote(sys.executable)} {Path('speaker.py').absolute()} {{out}} {arguments}"
        return mtt("run", "truth.tsv", "--mode", "asr", "--asr-engine", asr, "--speak", command, *flags)

    return run


@needs_espeak
def test_a_trsx_is_tested_by_speech_with_real_espeak(mtt, whisper_model):  # noqa: F811
    flags = ("-eo", "--mode", "asr+nlu", "--speak", "espeak-ng", "--asr-engine", f"local={whisper_model}")
    summary = mtt("run", SAMPLE / "project.trsx", *flags, "--limit", 4, "--out", "run", "--json").json
    assert summary["outcomes"]["passed"] + summary["outcomes"]["failed"] == 4
    assert summary["word_error_rate"] < 0.6
    assert "synthetic" in mtt("report", "run").out
    unmarked = [path.name for path in Path("run").iterdir() if b"synthetic" not in path.read_bytes()]
    assert unmarked == ["log.txt"]


def test_text_is_data_and_each_is_spoken_once(spoken):
    texts = ("hello", "$(touch pwned); `touch pwned`", "-v --help", "hello")
    assert "The speech is synthetic" in spoken(*texts).out
    spoken(*texts)
    assert Path("spoken.log").read_text().splitlines() == list(texts[:3])
    assert not Path("pwned").exists()


def test_the_other_rows_go_on_when_the_program_fails_or_hangs(spoken):
    outcome = spoken("fail here", "hang here", "hello", flags=("--timeout", 3, "--json"))
    assert outcome.json["outcomes"]["passed"] == 1
    assert outcome.status == 3
    assert "truth.tsv:2: no clip was made" in outcome.err
    assert "raise --timeout" in outcome.err


def test_a_key_in_the_command_is_neither_shown_nor_stored(spoken):
    outcome = spoken("fail here", "hello", flags=("--out", "run"), arguments="--api-key hunter2two")
    assert "no voice for" in outcome.err
    assert "hunter2two" not in outcome.out + outcome.err
    assert not [path for path in Path("run").iterdir() if b"hunter2two" in path.read_bytes()]


@pytest.mark.parametrize(
    ("choice", "status", "message"),
    [
        ("no-such-speaker", 2, "was not found"),
        ("piper=nowhere.onnx", 2, "Piper needs a voice"),
        ("false", 3, "No clip could be made"),
    ],
)
def test_a_program_that_cannot_speak_leaves_no_run(mtt, choice, status, message):
    outcome = mtt("run", SAMPLE / "project.trsx", "-eo", "--speak", choice, "--out", "run")
    assert (outcome.status, message in outcome.err, Path("run").exists()) == (status, True, False)


@needs_espeak
async def test_the_mode_toggle_offers_speech_where_there_is_no_audio():
    async with using(truth=Path(shutil.copy(SAMPLE / "project.trsx", "."))) as user:
        await user.sees("191 cases")
        await user.press("M")
        await user.sees("Test with synthetic speech")
        await user.press("enter")
        await user.sees("(•) ASR+NLU", "espeak-ng")


def test_each_condition_is_a_row_and_a_run(mtt, bench):
    bench.truth(("hello there", "greet"))
    flags = ("--mode", "asr", "--asr-engine", bench.asr({"1.wav": {"text": "hello here"}}), "--out", "lines")
    table = mtt("run", "truth.tsv", *flags, "--degrade", "none,phone", "--degrade", "noise=10").out
    rows = {line.split()[0]: line.split()[1:] for line in table.splitlines()}
    assert rows["none"] == rows["phone"] == rows["noise=10"] == ["0.0%", "50.0%"]
    assert "degraded by noise=10" in mtt("report", "lines/noise=10").out
    assert "Give phone, noise=DB" in mtt("run", "truth.tsv", *flags, "--degrade", "rain").err


def test_noise_is_seeded_and_as_far_below_the_speech_as_was_asked():
    soundfile.write("tone.wav", 0.1 * np.sin(np.arange(RATE) / 4), RATE)
    clip = read_clip(Path("tone.wav"))
    noisy = degraded(clip, "noise=10")
    assert noisy.pcm == degraded(clip, "noise=10").pcm
    ratio = samples(clip).std() / (samples(noisy) - samples(clip)).std()
    assert 20 * np.log10(ratio) == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize(("hertz", "kept"), [(80, 0), (1000, 1), (6000, 0)])
def test_a_phone_line_carries_only_its_band(hertz, kept):
    soundfile.write("tone.wav", 0.3 * np.sin(np.arange(16000) * 2 * np.pi * hertz / 16000), 16000)
    clip = read_clip(Path("tone.wav"))
    assert samples(degraded(clip, "phone")).std() / samples(clip).std() == pytest.approx(kept, abs=0.05)
