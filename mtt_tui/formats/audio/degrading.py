"""A worse line. The same clip under the same condition always gives the same samples."""

import io
import re
import zlib
from dataclasses import replace

from mtt_tui.formats.audio.wav import PHONE_RATE, Loudness, as_pcm, resample, samples
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import InputError

UNCHANGED = "none"
_STEP = re.compile(r"phone|noise=-?\d{1,2}(?:\.\d+)?")
_PHONE_BAND = (300, 3400)
_SPEAKING = 30
"""Frames within so many dB of the loudest speech count towards its level, and pauses do not."""


def conditions_in(written: tuple[str, ...] | None) -> list[str]:
    """What `--degrade` names, each once. Commas part conditions, and `+` joins the steps of one."""
    named = [part for each in written or () for part in each.lower().replace(" ", "").split(",")]
    conditions = [re.sub(r"(?<=\d)db", "", each).replace("clean", UNCHANGED) for each in named]
    for condition in conditions:
        if condition != UNCHANGED and not all(map(_STEP.fullmatch, condition.split("+"))):
            raise InputError(
                f"--degrade does not know {condition!r}. Give phone, noise=DB (how far the speech is above"
                " the noise, such as noise=10), both as noise=10+phone, or none."
            )
    return list(dict.fromkeys(conditions))


def degraded(clip: Clip, condition: str) -> Clip:
    for step in condition.split("+"):
        clip = _by_phone(clip) if step == "phone" else _with_noise(clip, float(step.partition("=")[2]))
    return clip


def _by_phone(clip: Clip) -> Clip:
    """The telephone's band, at 8 kHz, through mu-law."""
    import soundfile
    from scipy.signal import butter, sosfilt

    clip, line = resample(clip, PHONE_RATE), io.BytesIO()
    narrow = sosfilt(butter(4, _PHONE_BAND, "bandpass", fs=PHONE_RATE, output="sos"), samples(clip))
    soundfile.write(line, narrow.clip(-1, 1), PHONE_RATE, "ULAW", format="WAV")
    line.seek(0)
    return replace(clip, pcm=as_pcm(soundfile.read(line, dtype="float32")[0]))


def _with_noise(clip: Clip, decibels: float) -> Clip:
    """White noise, that far below the speech. The sum is turned down where it would clip."""
    import numpy as np

    loudness, mixed = Loudness(clip), samples(clip)
    power = np.mean(10 ** (loudness.frames[loudness.frames > loudness.speech - _SPEAKING] / 10))
    noise = np.random.default_rng(zlib.crc32(clip.pcm)).standard_normal(len(mixed), np.float32)
    mixed += noise * np.float32(np.sqrt(power / 10 ** (decibels / 10)))
    return replace(clip, pcm=as_pcm(mixed / max(1, abs(mixed).max())))
