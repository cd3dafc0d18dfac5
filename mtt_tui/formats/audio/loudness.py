"""How loud a clip is, moment by moment."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from mtt_tui.formats.audio.wav import FLOOR_DBFS, samples
from mtt_tui.model.audio import Clip

if TYPE_CHECKING:
    from numpy.typing import NDArray

FRAME_SECONDS = 0.02
_LOUDEST_FRAMES = 10
_FRAMES_AT_ONCE = 1000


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
