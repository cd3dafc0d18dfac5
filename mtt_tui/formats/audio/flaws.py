"""What can be wrong with a recording, and how that shows."""

import re
import unicodedata
from enum import StrEnum
from typing import NamedTuple

from rapidfuzz import fuzz

from mtt_tui.formats.audio.wav import FRAME_SECONDS, Loudness, levels
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip

# Levels are in dBFS, and differences in dB.
_QUIET = -45
_LEAST_RANGE_IF_QUIET = 10
_LEAST_RANGE = 3
_CLEAR_RANGE = 22
"""Below it, the background hides where speech starts and stops."""
_STILL_SPEAKING = 22
_ALREADY_SPEAKING = 10
_VOICED = 20
_FLAT_SHARE = 0.01
# People say 10 to 20 letters a second.
_FASTEST, _SLOWEST = 32, 3.5
_FEWEST_LETTERS, _FEWEST_SECONDS = 15, 2
_PAUSE_SECONDS = 0.3
_WORD_LETTERS = 6
_ALIKE = 75
_TAG = re.compile(r"\[[^\]]*\]+|<[^>]*>")


class Flaw(StrEnum):
    OTHER_CHANNEL = "other_channel"
    SILENT = "silent"
    QUIET = "quiet"
    CLIPPED = "clipped"
    CUT_OFF = "cut_off"
    OTHER_WORDS = "other_words"


class FlawWording(NamedTuple):
    state: str
    """Ends the sentence "The clip is ..."."""
    remedy: str


WORDINGS = {
    Flaw.OTHER_CHANNEL: FlawWording("spoken on another channel", "Choose that one with --channel."),
    Flaw.SILENT: FlawWording("silent", "Record it again, or check that it is the right file."),
    Flaw.QUIET: FlawWording("too quiet", "Record it again, louder or nearer to the microphone."),
    Flaw.CLIPPED: FlawWording("clipped", "Record it again, with less gain."),
    Flaw.CUT_OFF: FlawWording("cut off", "Record it again, or cut it from its call with a wider margin."),
    Flaw.OTHER_WORDS: FlawWording(
        "probably not what the row says", "Listen to it, and correct the clip's name or the transcription."
    ),
}


def flaw_sentence(flaw: Flaw) -> str:
    return f"The clip is {WORDINGS[flaw].state}."


def spoken_words(text: str) -> str:
    """Without a transcriber's tags, such as `[noise]`."""
    return " ".join(_TAG.sub(" ", text).split())


def find_flaw(clip: Clip, text: str | None) -> Flaw | None:
    """The one that matters most. `text` is what the clip should say, if that is known."""
    letters, loudness = _letters(text or ""), Loudness(clip)
    if text is not None and not letters:
        return None
    if clip.louder_channel:
        return Flaw.OTHER_CHANNEL
    is_quiet = loudness.speech < _QUIET
    if loudness.range < (_LEAST_RANGE_IF_QUIET if is_quiet else _LEAST_RANGE):
        return Flaw.SILENT
    if is_quiet:
        return Flaw.QUIET
    if levels(clip).clipped or _has_flat_tops(clip):
        return Flaw.CLIPPED
    if letters > max(_FEWEST_LETTERS, _FASTEST * clip.seconds) or _is_speaking_at_an_edge(loudness):
        return Flaw.CUT_OFF
    voiced = (loudness.frames > loudness.speech - _VOICED).sum() * FRAME_SECONDS
    too_long = letters and voiced > max(_FEWEST_SECONDS, letters / _SLOWEST)
    return Flaw.OTHER_WORDS if too_long and loudness.range > _CLEAR_RANGE else None


def stops_short(clip: Clip, text: str, heard: Transcript) -> bool:
    """Whether ASR heard the start of the text, right up to the clip's end, and the rest is not there."""
    if not heard.words or heard.words[-1].end < clip.seconds - _PAUSE_SECONDS:
        return False
    said, got = (" ".join(re.findall(r"\w+", spoken_words(each).lower())) for each in (text, heard.text))
    missing = _letters(said) - _letters(got)
    return missing > max(_WORD_LETTERS, _letters(said) / 5) and fuzz.ratio(said[: len(got)], got) >= _ALIKE


def _letters(text: str) -> int:
    """Roughly how long it takes to say: a digit is a word, and a wide character a syllable."""
    said = filter(str.isalnum, spoken_words(text))
    return sum(4 if c.isdigit() else 2 if unicodedata.east_asian_width(c) == "W" else 1 for c in said)


def _has_flat_tops(clip: Clip) -> bool:
    """As when it was clipped first, and turned down later."""
    import numpy as np

    values = np.frombuffer(clip.pcm, "<i2")
    at_top = (values == values.max()) | (values == values.min())
    return bool((at_top[1:] & at_top[:-1]).sum() > _FLAT_SHARE * len(values))


def _is_speaking_at_an_edge(loudness: Loudness) -> bool:
    below = loudness.speech - loudness.frames
    return loudness.range > _CLEAR_RANGE and (below[-1] < _STILL_SPEAKING or below[0] < _ALREADY_SPEAKING)
