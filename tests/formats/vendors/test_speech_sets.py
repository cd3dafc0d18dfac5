from pathlib import Path

import numpy as np
import pytest
import soundfile

from mtt_tui.formats.audio.wav import MAX_SECONDS, samples
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.cases import TRANSCRIBED
from mtt_tui.runs.clips import recorded_clip
from mtt_tui.runs.scored import ScoredRun
from tests.formats.vendors.exports import COMMON_VOICE, NEMO, as_lines, written
from tests.stand_ins.fixtures import RATE, voice


def manifest(*rows, name="manifest.json"):
    return written(name, as_lines({"audio_filepath": "call.wav", "text": "hello"} | row for row in rows))


def test_a_manifests_own_transcripts_are_scored_with_no_engine_or_audio(mtt):
    data = load_dataset(written("manifest.json", as_lines(NEMO)))
    assert [dict(case.columns)[TRANSCRIBED] for case in data.cases] == ["fly to slow", ""]
    assert data.cases[0].speaker == "7"
    assert "WER 50.0%" in mtt("run", "manifest.json").out


@pytest.mark.parametrize("copy", ["manifest.json", "manifest.tsv"])
def test_only_the_stretch_is_heard_even_of_a_very_long_file(mtt, bench, copy):
    rows = [{"offset": 2, "duration": 1.5}, {"offset": MAX_SECONDS + 1}, {"duration": 1}]
    manifest(*rows)
    engine = bench.asr({})
    # Each second has a level of its own.
    soundfile.write("call.wav", np.repeat(np.arange(MAX_SECONDS + 3, dtype="int16"), RATE), RATE)
    assert mtt("convert", "-i", "manifest.json").status == 0
    mtt("run", copy, "--mode", "asr", "--asr-engine", engine, "--out", "run")
    assert len(bench.asked("asr")) == 3
    run = ScoredRun.load(Path("run"))
    clips = [recorded_clip(run.record.spec, case) for case in run.cases]
    assert [(clip.seconds, set(samples(clip) * 2**15)) for clip in clips] == [
        (1.5, {2, 3}),
        (2, {MAX_SECONDS + 1, MAX_SECONDS + 2}),
        (1, {0}),
    ]


def test_a_stretch_outside_the_recording_is_an_error_of_its_row(mtt):
    soundfile.write("call.wav", voice(), RATE)
    rows = ({"offset": 0, "duration": 2.01}, {"offset": 1, "duration": 5}, {"offset": 3}, {"offset": "soon"})
    report = mtt("check", manifest(*rows), "--json").json
    errors = {p["line"]: p["message"] for p in report["problems"] if p["level"] == "error"}
    assert list(errors) == [2, 3, 4] and "lasts 2.0 seconds" in errors[2]


def test_paths_may_start_at_a_folder_above_the_manifest(mtt):
    path = manifest({"audio_filepath": "sets/an4/call.wav"}, name="repo/sets/train.json")
    Path("repo/sets/an4").mkdir()
    soundfile.write("repo/sets/an4/call.wav", voice(), RATE)
    assert "audio found for 1 of 1, 0 errors, 0 warnings" in mtt("check", path).out


def test_the_words_may_be_in_a_file():
    written("words.txt", "fly to\noslo\n")
    data = load_dataset(manifest(*({"text": None, "text_filepath": name} for name in ("words.txt", "gone"))))
    assert [case.text for case in data.cases] == ["fly to oslo"] and data.errors[0].line == 2


@pytest.mark.parametrize("accent", ["accent", "accents"])
def test_common_voice_finds_its_clips_and_slices_by_speaker_traits(mtt, bench, accent):
    data = load_dataset(written("test.tsv", COMMON_VOICE.replace("accents", accent)))
    assert [(case.speaker, case.text) for case in data.cases] == [
        ("ann", '"Hei", sa han.'),
        ("bob", 'God "dag'),
    ]
    assert dict(data.cases[0].columns) == {"age": "twenties", "gender": "female", "accent": "Bergen"}
    assert data.language == "nb-NO"
    engine = bench.asr({"a.mp3": {"text": "hei sa han"}, "b.mp3": {"text": "god natt"}})
    Path("audio").rename("clips")
    assert "1 passed" in mtt("run", "test.tsv", "--mode", "asr", "--asr-engine", engine, "--out", "run").out
    assert "sixties" in mtt("report", "run", "--by", "slice").out
