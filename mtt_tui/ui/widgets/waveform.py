"""A clip as text: its loudness over time, and under it the words that were heard."""

import math
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from mtt_tui.formats.audio.wav import samples
from mtt_tui.model.answers import TimedWord
from mtt_tui.model.audio import Clip
from mtt_tui.reports.styled import ACCENT, BAD, QUIET
from mtt_tui.text.display import visible

_BLOCKS = " ▁▂▃▄▅▆▇█"
_MOST_CELLS_A_SECOND = 40
_MOST_WORD_ROWS = 3
_MOST_SHIFT = 4
_FULL = 0.98
_AUDIBLE = 0.1


def waveform(clip: Clip, words: Sequence[TimedWord], width: int, height: int) -> Text:
    """The scale is the same for every clip, so that a quiet one looks quiet. Red is full scale."""
    import numpy as np

    sound = samples(clip)
    width = max(1, min(width, len(sound), math.ceil(clip.seconds * _MOST_CELLS_A_SECOND)))
    peaks = [float(abs(part).max(initial=0)) for part in np.array_split(sound, width)]
    steps = len(_BLOCKS) - 1
    rows = [Text(no_wrap=True) for _ in range(height)]
    for peak in peaks:
        # The root keeps soft syllables in sight beside loud ones.
        size = round(math.sqrt(peak) * steps * height)
        style = BAD if peak >= _FULL else ACCENT if size else QUIET
        for level, row in enumerate(reversed(rows)):
            row.append(_BLOCKS[min(max(size - level * steps, not level), steps)], style)
    return Text("\n").join([*rows, *map(Text, _word_rows(words, width / (clip.seconds or 1), peaks))])


def _word_rows(words: Sequence[TimedWord], cells_a_second: float, peaks: Sequence[float]) -> list[str]:
    """Each word starts under its sound, or a little later; a row lower if there is no room."""
    rows, width, audible = [""] * _MOST_WORD_ROWS, len(peaks), _AUDIBLE * max(peaks)
    for word in words:
        text = visible(word.text)
        first, last = (max(0, min(round(at * cells_a_second), width)) for at in (word.start, word.end))
        # Engines count the pause before a word as its own.
        start = next((at for at in range(first, last) if peaks[at] > audible), first)
        start = max(0, min(start, width - cell_len(text)))
        if rows[0] and 0 <= cell_len(rows[0]) - start < _MOST_SHIFT and cell_len(rows[0] + text) < width:
            start = cell_len(rows[0]) + 1
        free = next((at for at, row in enumerate(rows) if not row or cell_len(row) < start), None)
        if free is None:
            return []
        rows[free] += " " * (start - cell_len(rows[free])) + text
    return list(filter(None, rows))
