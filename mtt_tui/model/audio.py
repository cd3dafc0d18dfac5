"""Recorded speech."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Clip:
    """One channel of a recording, as signed 16-bit little-endian samples at the file's own rate."""

    path: Path
    pcm: bytes
    rate: int
    warnings: tuple[str, ...] = ()
    louder_channel: int | None = None
    """Another of the file's channels, from 1, that is far louder than this one."""

    @property
    def seconds(self) -> float:
        return len(self.pcm) / 2 / self.rate
