import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.formats.audio.wav import MAX_SECONDS, levels, probe, read_clip, resample, samples, wav_bytes
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import InputError

PATH = Path("clip.wav")


def tone(rate=8000, size=0.5, pitch=440):
    return size * np.sin(2 * np.pi * pitch * np.arange(rate) / rate)


def written(signal, rate=8000, subtype="PCM_16", container="WAV"):
    soundfile.write(PATH, signal, rate, subtype, format=container)
    return PATH


@pytest.mark.parametrize("container", ["WAV", "WAVEX"])
@pytest.mark.parametrize(
    ("subtype", "encoding"),
    [
        ("PCM_U8", "8-bit PCM"),
        ("PCM_16", "16-bit PCM"),
        ("PCM_24", "24-bit PCM"),
        ("PCM_32", "32-bit PCM"),
        ("FLOAT", "32-bit float"),
        ("ULAW", "mu-law"),
        ("ALAW", "A-law"),
    ],
)
def test_every_encoding_gives_the_same_sound(subtype, encoding, container):
    info = probe(written(tone(), subtype=subtype, container=container))
    assert (info.rate, info.channels, info.seconds, info.encoding) == (8000, 1, 1.0, encoding)
    assert samples(read_clip(PATH)) == pytest.approx(tone(), abs=0.02)


@given(st.lists(st.integers(-32768, 32767), min_size=1, max_size=50))
def test_16_bit_samples_survive_writing_and_reading(values):
    clip = Clip(PATH, struct.pack(f"<{len(values)}h", *values), 16000)
    PATH.write_bytes(wav_bytes(clip))
    assert read_clip(PATH) == clip


def test_floats_beyond_full_scale_are_limited_not_wrapped():
    clip = read_clip(written(np.array([2.0, -2.0, np.nan, np.inf]), subtype="FLOAT"))
    assert struct.unpack("<4h", clip.pcm) == (32767, -32768, 0, 32767)


def test_the_first_channel_is_the_default_with_a_warning_when_the_other_differs():
    written(np.column_stack([np.zeros(8000), tone()]))
    assert levels(read_clip(PATH)).peak < -50
    assert "--channel" in read_clip(PATH).warnings[0]
    assert samples(read_clip(PATH, 2)) == pytest.approx(tone(), abs=0.001)
    assert read_clip(PATH, 1).warnings == ()


def test_equal_channels_need_no_warning():
    assert read_clip(written(np.column_stack([tone(), tone()]))).warnings == ()


@pytest.mark.parametrize("channel", [0, -1, 3])
def test_a_channel_that_is_not_there_is_an_error(channel):
    with pytest.raises(InputError, match=f"no channel {channel}.*from 1 to 2"):
        read_clip(written(np.zeros((10, 2))), channel)


@pytest.mark.parametrize("rate", [8000, 22050, 44100])
def test_resampling_keeps_pitch_and_length_and_repeats_exactly(rate):
    clip = read_clip(written(tone(rate), rate))
    converted = resample(clip, 16000)
    assert samples(converted)[200:-200] == pytest.approx(tone(16000)[200:-200], abs=0.001)
    assert converted == resample(clip, 16000)


def test_levels_of_a_tone():
    measured = levels(read_clip(written(tone())))
    assert (measured.peak, measured.rms) == pytest.approx((-6.02, -9.03), abs=0.01)


@pytest.mark.parametrize("subtype", ["PCM_16", "ULAW", "ALAW"])
@pytest.mark.parametrize(
    ("size", "silent", "clipped"),
    [(0, True, False), (0.02, False, False), (1, False, False), (3, False, True)],
)
def test_silence_and_clipping(size, silent, clipped, subtype):
    swell = tone(size=size, pitch=1300) * np.hanning(8000)
    measured = levels(read_clip(written(swell.clip(-1, 1), subtype=subtype)))
    assert (measured.peak < -50, measured.clipped) == (silent, clipped)


@pytest.mark.parametrize("length", [0, 0x7FFFF000, 0xFFFFFFFF, 16044])
def test_a_length_that_the_writer_did_not_fill_in_properly_is_accepted(length):
    whole = written(tone()).read_bytes()
    PATH.write_bytes(whole[:40] + struct.pack("<I", length) + whole[44:])
    assert read_clip(PATH).seconds == probe(PATH).seconds == 1


@pytest.mark.parametrize("read", [probe, read_clip])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: b"", "is empty"),
        (lambda whole: whole[:30], "ends before its samples"),
        (lambda whole: whole[:5044], "5,000 of 16,000 bytes"),
        (lambda whole: whole[:40] + bytes(4), "no samples"),
        (lambda whole: whole[:24] + struct.pack("<I", 1) + whole[28:], "rate of 1 Hz"),
        (lambda whole: b"<html>Not found</html>", "not audio"),
        (lambda whole: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(damage, message, read):
    PATH.write_bytes(damage(written(tone()).read_bytes()))
    with pytest.raises(InputError, match=f"^clip.wav: .*{message}"):
        read(PATH)


def test_a_missing_file_a_folder_and_a_whole_call_are_refused():
    with pytest.raises(InputError, match="no such audio file"):
        read_clip(PATH)
    with pytest.raises(InputError, match="cannot be read"):
        read_clip(Path.cwd())
    with pytest.raises(InputError, match="Split it"):
        read_clip(written(np.zeros((MAX_SECONDS + 1) * 1000), 1000))


@given(st.integers(0, 59), st.binary(min_size=1, max_size=4))
def test_a_damaged_header_is_read_or_refused_but_never_crashes(place, noise):
    whole = wav_bytes(Clip(PATH, bytes(200), 8000))
    PATH.write_bytes(whole[:place] + noise + whole[place + len(noise) :])
    try:
        assert read_clip(PATH).seconds > 0
    except InputError as error:
        assert error.problem.path == "clip.wav"
