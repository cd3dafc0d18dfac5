"""Audio files: reading one channel as a `Clip`, converting its rate, and writing it again."""

import io
import math
import struct
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from mtt_tui.formats.audio.stretches import split_stretch
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


MAX_SECONDS = 600
FLOOR_DBFS = -96.0
"""The level given to digital silence, which keeps every level finite."""

HEADERLESS = {".ulaw": "ULAW", ".ul": "ULAW", ".alaw": "ALAW", ".al": "ALAW", ".gsm": "GSM610"}
"""Telephone audio, at 8 kHz with one channel, whose suffix alone tells its encoding."""
AUDIO_SUFFIXES = frozenset({*HEADERLESS, ".wav", ".mp3", ".flac", ".ogg", ".opus", ".sph", ".au", ".aiff"})
PHONE_RATE = 8000

_FULL_SCALE = 32768
_BLOCK_FRAMES = 1 << 16
_FAR_LOUDER = 100
"""In energy: 20 dB."""
# Mu-law tops out at 32124, so a clipped telephone recording never reaches full scale.
_CLIPPING_LEVEL = 32124 / _FULL_SCALE
_CLIPPED_SHARE = 0.001
# Channels of one signal may still differ by dither, or by a step of an 8-bit encoding near zero.
_CHANNEL_TOLERANCE = 16 / _FULL_SCALE
_MIN_RATE, _MAX_RATE = 1000, 768_000
# A writer that cannot seek back (a pipe from sox, ffmpeg or arecord) leaves a huge length in the header.
_UNKNOWN_LENGTH = 0x7FFF0000
_HEADERS = (b"RIFF", b".snd", b"NIST")
_TRAILING_CHUNKS = (b"LIST", b"id3 ", b"ID3 ", b"cue ")
_CONVERT = "Convert it, for example with `ffmpeg -i IN -c:a pcm_s16le OUT.wav`."
_ENCODINGS = {
    "PCM_U8": "8-bit PCM",
    "PCM_S8": "8-bit PCM",
    "PCM_16": "16-bit PCM",
    "PCM_24": "24-bit PCM",
    "PCM_32": "32-bit PCM",
    "FLOAT": "32-bit float",
    "DOUBLE": "64-bit float",
    "ULAW": "mu-law",
    "ALAW": "A-law",
}
FRAME_SECONDS = 0.02
_LOUDEST_FRAMES = 10
_FRAMES_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class WavInfo:
    rate: int
    channels: int
    seconds: float
    encoding: str
    """For people: `16-bit PCM`, `mu-law`."""


@dataclass(frozen=True, slots=True)
class Levels:
    peak: float
    """In dBFS, like `rms`: 0 is full scale, and nothing is below `FLOOR_DBFS`."""
    rms: float
    clipped: bool


def probe(path: Path) -> WavInfo:
    """What the header says. It raises for the same files as `read_clip`, without decoding them."""
    with _opened(path) as sound:
        frames = _seek_stretch(sound, path)
        encoding = _ENCODINGS.get(sound.subtype, sound.subtype_info)
        return WavInfo(sound.samplerate, sound.channels, frames / sound.samplerate, encoding)


def whole_seconds(path: Path) -> float:
    """However long the recording is."""
    with _opened(path) as sound:
        return float(sound.frames / sound.samplerate)


def read_clip(path: Path, channel: int | None = None) -> Clip:
    """One channel, counted from 1. By default the first, with a warning if the others differ from it."""
    import numpy as np

    pieces, differ = [], False
    with _opened(path) as sound:
        count, rate, left = sound.channels, sound.samplerate, _seek_stretch(sound, path)
        if channel is not None and not 1 <= channel <= count:
            remedy = "Leave out --channel." if count == 1 else f"Give a --channel from 1 to {count}."
            raise InputError(f"There is no channel {channel}: the recording has {count}. {remedy}", path)
        own, energy = (channel or 1) - 1, np.zeros(count)
        while len(frames := sound.read(min(left, _BLOCK_FRAMES), dtype="float32", always_2d=True)):
            left -= len(frames)
            pieces.append(as_pcm(frames[:, own]))
            differ |= (abs(frames[:, 1:] - frames[:, :1]) > _CHANNEL_TOLERANCE).any()
            energy += (frames.clip(-1, 1) ** 2).sum(0)
    warnings: tuple[str, ...] = ()
    if channel is None and differ:
        warnings = (f"The {count} channels differ, and channel 1 was used. Choose one with --channel.",)
    louder = int(energy.argmax()) + 1 if energy.max() > _FAR_LOUDER * energy[own] else None
    return Clip(path, b"".join(pieces), rate, warnings, louder)


def samples(clip: Clip) -> "NDArray[np.float32]":
    """The clip's samples, from -1 to 1."""
    import numpy as np

    values = np.frombuffer(clip.pcm, "<i2").astype(np.float32)
    values /= _FULL_SCALE
    return values


def resample(clip: Clip, rate: int) -> Clip:
    if rate == clip.rate:
        return clip
    import soxr

    # In floats, because soxr dithers integers with noise that differs from run to run.
    return replace(clip, pcm=as_pcm(soxr.resample(samples(clip), clip.rate, rate)), rate=rate)


def wav_bytes(clip: Clip) -> bytes:
    """The clip as a mono 16-bit PCM file."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as output:
        output.setnchannels(1)
        output.setsampwidth(2)
        output.setframerate(clip.rate)
        output.writeframes(clip.pcm)
    return buffer.getvalue()


def mp3_bytes(clip: Clip) -> bytes:
    """Small, and playable in any browser."""
    import soundfile

    clip, buffer = resample(clip, 2 * PHONE_RATE), io.BytesIO()
    soundfile.write(buffer, samples(clip), clip.rate, format="MP3")
    return buffer.getvalue()


def levels(clip: Clip) -> Levels:
    import numpy as np

    sizes = samples(clip)
    np.abs(sizes, out=sizes)
    if not sizes.size:
        return Levels(FLOOR_DBFS, FLOOR_DBFS, clipped=False)
    peak = _dbfs(float(sizes.max()))
    rms = _dbfs(math.sqrt(np.einsum("i,i", sizes, sizes, dtype="float64") / sizes.size))
    # A normalised recording touches full scale too; a clipped one stays there.
    at_top = sizes >= _CLIPPING_LEVEL
    clipped = bool((at_top[1:] & at_top[:-1]).sum() > _CLIPPED_SHARE * sizes.size)
    return Levels(peak, rms, clipped=clipped)


def _dbfs(size: float) -> float:
    return max(20 * math.log10(size), FLOOR_DBFS) if size else FLOOR_DBFS


def as_pcm(values: "NDArray[np.float32]") -> bytes:
    import numpy as np

    scaled = np.rint(np.nan_to_num(values).clip(-1, 1) * _FULL_SCALE)
    return bytes(np.minimum(scaled, _FULL_SCALE - 1).astype("<i2").tobytes())


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """The file as a `soundfile.SoundFile` whose header has been checked."""
    import soundfile

    path = Path(split_stretch(str(path))[0])
    try:
        with path.open("rb") as file:
            source = _complete(file, path)
            source.seek(0)
            encoding = HEADERLESS.get(path.suffix.lower()) if source.read(4) not in _HEADERS else None
            layout = {"format": "RAW", "subtype": encoding, "samplerate": PHONE_RATE, "channels": 1}
            source.seek(0)
            with soundfile.SoundFile(source, **(layout if encoding else {})) as sound:
                _check_usable(sound.frames, sound.samplerate, path)
                yield sound
    except FileNotFoundError:
        raise InputError("There is no such audio file. Check its name, and --audio.", path) from None
    except OSError as error:
        raise InputError(f"The audio cannot be read ({error.strerror}). Check the file.", path) from None
    except soundfile.LibsndfileError as error:
        cause = error.error_string.rstrip(".")
        raise InputError(f"This is not audio that can be read ({cause}). {_CONVERT}", path) from None


def _complete(file: BinaryIO, path: Path) -> BinaryIO:
    """Refuses a file that was cut short. libsndfile would read it, and lost speech would count as errors."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    start = file.read(64)
    if not start:
        raise InputError("The audio file is empty. Copy or record it again.", path)
    if start.startswith(b"version https://git-lfs"):
        raise InputError("This is a Git LFS pointer, not audio. Run `git lfs pull`.", path)
    if start[:4] != b"RIFF" or start[8:12] != b"WAVE":
        return file
    declared = _seek_samples(file)
    if declared is None:
        raise InputError("The audio file ends before its samples start. Copy or record it again.", path)
    present = size - file.tell()
    # Some writers count the header in the length.
    if size < declared < _UNKNOWN_LENGTH:
        cause = f"The audio file is cut short: it has {present:,} of {declared:,} bytes of samples"
        raise InputError(f"{cause}. Copy or record it again.", path)
    return _with_length(file) if present and not declared else file


def _with_length(file: BinaryIO) -> BinaryIO:
    """From the start of the samples: a copy with the length that a recorder stopped early left at 0."""
    start = file.tell()
    if file.read(4) in _TRAILING_CHUNKS:
        return file
    file.seek(0)
    whole = bytearray(file.read())
    struct.pack_into("<I", whole, start - 4, len(whole) - start)
    return io.BytesIO(whole)


def _seek_samples(file: BinaryIO) -> int | None:
    """Moves to the start of the `data` chunk and returns its declared length, if there is one."""
    file.seek(12)
    while len(header := file.read(8)) == 8:
        name, length = struct.unpack("<4sI", header)
        if name == b"data":
            return int(length)
        file.seek(length + length % 2, io.SEEK_CUR)
    return None


def _check_usable(frames: int, rate: int, path: Path) -> None:
    if not _MIN_RATE <= rate <= _MAX_RATE:
        raise InputError(f"The header gives a rate of {rate:,} Hz, so it is damaged. {_CONVERT}", path)
    if not frames:
        raise InputError("The audio file holds no samples. Copy or record it again.", path)


def _seek_stretch(sound: Any, path: Path) -> int:
    """Moves to the start of what `path` names, and returns its length in frames."""
    rate, frames = sound.samplerate, int(sound.frames)
    if stretch := split_stretch(str(path))[1]:
        start, frames = stretch.within(frames, rate, path)
        if sound.seekable():
            sound.seek(start)
        else:
            sound.read(start, dtype="int16")
    if frames > MAX_SECONDS * rate:
        cause = f"The recording lasts {frames / rate:,.0f} seconds, and the most is {MAX_SECONDS}"
        raise InputError(f"{cause}. Split it into one file for each utterance.", path)
    return frames


class Loudness:
    """Levels are RMS, in dBFS."""

    def __init__(self, clip: Clip) -> None:
        import numpy as np

        size = self._frame_size = max(1, min(round(clip.rate * FRAME_SECONDS), len(clip.pcm) // 2))
        step, self._clip, powers = 2 * size * _FRAMES_AT_ONCE, clip, [np.zeros(0)]
        for start in range(0, len(clip.pcm), step):
            block = samples(replace(clip, pcm=clip.pcm[start : start + step]))
            powers.append(block[: len(block) // size * size].reshape(-1, size).var(1))
        power = np.concatenate(powers) if clip.pcm else np.zeros(1)
        self.frames: NDArray[np.float64] = 10 * np.log10(np.maximum(power, 10 ** (FLOOR_DBFS / 10)))
        self.speech = float(np.sort(self.frames)[-1 - min(_LOUDEST_FRAMES, len(power) // 4)])
        """What its loudest syllables reach. A click is too short to count."""
        self.range = self.speech - float(np.percentile(self.frames, 10))
        """From its background up to that."""

    def pieces(self, most_seconds: float) -> Iterator[tuple[float, Clip]]:
        """The clip, parted in its pauses. Each piece comes behind its start in seconds."""
        import numpy as np

        clip, most, start = self._clip, int(most_seconds / FRAME_SECONDS), 0
        smooth = np.convolve(self.frames, np.ones(_LOUDEST_FRAMES), "same")
        while start < len(self.frames):
            is_last = len(self.frames) - start <= most
            earliest = start + most // 2
            end = (
                len(self.frames) + 1 if is_last else earliest + int(smooth[earliest : start + most].argmin())
            )
            first, last = (2 * self._frame_size * frame for frame in (start, end))
            yield first / 2 / clip.rate, replace(clip, pcm=clip.pcm[first:last])
            start = end
