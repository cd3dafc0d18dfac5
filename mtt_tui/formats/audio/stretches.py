"""A stretch of a longer recording, named as in a media fragment: `call.wav#t=12.5,15`.

The name carries it, so that it outlives every copy of the case: in a run, a split or a TSV.
"""

import re
from pathlib import Path
from typing import NamedTuple

from mtt_tui.model.errors import InputError

DURATION = "manifest_duration"
"""The column for a length that is stated without a start. It is a stretch only if the file is longer."""
SLACK_SECONDS = 0.5
"""Stated lengths are rounded, and encoders pad."""
_SECONDS = r"([0-9]{1,10}(?:\.[0-9]+)?)"
_FRAGMENT = re.compile(rf"#t={_SECONDS}(?:,{_SECONDS})?\Z")


class Stretch(NamedTuple):
    start: float
    end: float | None
    fragment: str
    """As it is written."""

    def within(self, frames: int, rate: int, path: Path) -> tuple[int, int]:
        """Its first frame and its length, in a recording of so many frames."""
        start, end = round(self.start * rate), frames if self.end is None else round(self.end * rate)
        if not start < min(end, frames) or end > frames + SLACK_SECONDS * rate:
            cause = f"This stretch is not within the recording, which lasts {frames / rate:,.1f} seconds"
            raise InputError(f"{cause}. Correct its offset and duration.", path)
        return start, min(end, frames) - start


def stretch_name(name: str, start: float, seconds: float) -> str:
    """With 0 `seconds`, it runs to the end."""
    edges = (start, start + seconds) if seconds else (start,)
    return f"{name}#t=" + ",".join(f"{edge:.3f}".rstrip("0").rstrip(".") for edge in edges)


def split_stretch(name: str) -> tuple[str, Stretch | None]:
    if not (found := _FRAGMENT.search(name)):
        return name, None
    return name[: found.start()], Stretch(float(found[1]), float(found[2]) if found[2] else None, found[0])
