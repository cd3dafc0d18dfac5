"""A bad recording is blamed on the recording, and any clip can be seen and heard."""

import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.engines.whisper.fixtures import whisper_model  # noqa: F401
from tests.reports.browser import opened
from tests.stand_ins.fixtures import RATE, voice
from tests.ui.driver import using

SAID = "book a flight to oslo"
SPOILT = {
    "cut off": voice()[:RATE],
    "clipped": voice(3).clip(-1, 1),
    "too quiet": voice(0.003),
    "silent": np.zeros(2 * RATE),
    "spoken on another channel": np.stack([voice(0), voice()], 1),
}


@pytest.fixture
def misheard(bench):
    """The flags of a run whose first case fails by ASR."""
    bench.truth((SAID, "book"), ("hello there", "greet"))
    words = [("look", 0.5, 0.9), ("out", 1.2, 1.4)]
    asr = bench.asr(
        {"1.wav": {"text": "look out", "confidence": 0.41, "words": words}, "2.wav": {"text": "hello there"}}
    )
    nlu = bench.nlu({SAID: {"intent": "book"}, "hello there": {"intent": "greet"}})
    return ("truth.tsv", "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu, "--out", "run")


@pytest.mark.parametrize("flaw", SPOILT)
def test_a_flaw_is_a_warning_a_suspect_and_the_root_cause(mtt, misheard, flaw):
    soundfile.write("audio/1.wav", SPOILT[flaw], RATE)
    checked = mtt("check", "truth.tsv")
    assert checked.status == 0
    assert f"truth.tsv:2: the clip 1.wav is {flaw}." in checked.out + checked.err
    assert "2.wav" not in checked.out + checked.err
    assert "the clip may be wrong on line 2" in mtt("run", *misheard).out
    explained = mtt("explain", "run").out
    assert f"The clip is {flaw}  proven" in explained
    assert "ASR mishears" not in explained


def test_a_sound_clip_that_is_misheard_stays_the_fault_of_asr(mtt, misheard):
    mtt("run", *misheard)
    assert "ASR mishears" in mtt("explain", "run").out


def test_a_clip_that_says_another_rows_words_is_a_suspect(mtt, bench):
    bench.truth((SAID, "book"), ("cancel my order please", "cancel"))
    asr = bench.asr({name: {"text": "cancel my order please"} for name in ("1.wav", "2.wav")})
    mtt("run", "truth.tsv", "--mode", "asr", "--asr-engine", asr, "--out", "run")
    assert "probably not what the row says" in " ".join(mtt("report", "run", "--by", "suspect").out.split())


def test_the_spoilt_clips_that_need_no_engine_are_found_by_check(mtt, shared):
    problems = mtt("check", shared / "faults/spoilt-clips/truth.tsv", "--json").json["problems"]
    assert sum("the clip" in problem["message"] for problem in problems) == 3


def test_short_answers_are_heard(mtt, shared, whisper_model):  # noqa: F811
    truth = shared / "faults/short-words/truth.tsv"
    summary = mtt("run", truth, "--mode", "asr", "--asr-engine", f"local={whisper_model}", "--json").json
    assert (summary["outcomes"]["passed"], summary["word_error_rate"]) == (2, 0)


@pytest.mark.parametrize(
    ("name", "kind", "encoding"),
    [
        ("1.mp3", "MP3", None),
        ("1.flac", "FLAC", None),
        ("1.ogg", "OGG", None),
        ("1.wav", "WAV", "GSM610"),
        ("1.sph", "NIST", "PCM_16"),
        ("1.gsm", "RAW", "GSM610"),
        ("1.ulaw", "RAW", "ULAW"),
        ("1.alaw", "RAW", "ALAW"),
    ],
)
def test_each_documented_format_is_read_as_the_same_sound(name, kind, encoding):
    from mtt_tui.formats.audio.wav import read_clip, samples

    soundfile.write(name, voice(), RATE, encoding, format=kind)
    clip = read_clip(Path(name))
    assert clip.seconds == pytest.approx(2, abs=0.1)
    assert samples(clip).std() == pytest.approx(voice().std(), rel=0.15)


async def test_the_detail_draws_the_clip_with_the_words_under_their_sound(mtt, misheard):
    mtt("run", *misheard)
    async with using((100, 40), Path("run")) as user:
        await user.sees("finished")
        await user.press("enter")
        await user.sees("ASR confidence 0.41")
        lines = user.screen.splitlines()
        under = max(at for at, line in enumerate(lines) if "▁" in line and "█" in line) + 1
        assert lines[under].split() == ["look", "out"]
        assert lines[under].index("out") - lines[under].index("look") == 28


async def test_the_list_names_the_clip_and_not_asr(mtt, misheard):
    soundfile.write("audio/1.wav", SPOILT["cut off"], RATE)
    mtt("run", *misheard)
    async with using((120, 30), Path("run")) as user:
        await user.sees("clip: book taken for other", "The clip: NLU gets")


async def test_one_key_plays_the_clip(mtt, misheard, monkeypatch, tmp_path):
    mtt("run", *misheard)
    Path("afplay").write_text('#!/bin/sh\ncp "$1" part && mv part played.wav\n')
    Path("afplay").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished")
        await user.press("p")
        await user.until(Path("played.wav").exists)
    assert soundfile.read("played.wav")[0].tolist() == soundfile.read("audio/1.wav")[0].tolist()


async def test_over_ssh_it_copies_a_command_that_fetches_the_clip(mtt, misheard, monkeypatch):
    Path("audio").rename("it's $HOME")
    mtt("run", *misheard, "--audio", "it's $HOME")
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.7 2222")
    monkeypatch.delenv("PULSE_SERVER", raising=False)
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished")
        await user.press("p")
        await user.sees("on your own machine")
        ssh, _, port, login, remote, *_ = shlex.split(user.app.clipboard)
    assert (ssh, port, login.partition("@")[2]) == ("ssh", "2222", "192.0.2.7")
    assert subprocess.check_output(["sh", "-c", remote]) == Path("it's $HOME/1.wav").read_bytes()


@pytest.mark.usefixtures("chromium")
def test_a_failed_clip_plays_from_the_report_with_no_network(mtt, misheard):
    mtt("run", *misheard, "--embed-audio")
    with opened(Path("run/report.html")) as page:
        assert "the clips of 1 of 1 failure" in page.inner_text("body")
        page.locator(".case summary").first.click()
        page.locator("audio").evaluate("audio => audio.play()")
        page.wait_for_function("() => document.querySelector('audio').currentTime > 0.2")
        assert page.locator("audio").evaluate("audio => audio.duration") == pytest.approx(2, abs=0.3)


def test_the_report_has_no_voice_unasked_or_beyond_its_size(mtt, misheard):
    mtt("run", *misheard)
    assert '"sounds":{}' in Path("run/report.html").read_text().replace(" ", "")
    mtt("report", "run", "--embed-audio", "0.0001")
    assert "the clips of 0 of 1 failure" in Path("run/report.html").read_text()
