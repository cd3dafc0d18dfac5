"""Finding the clips that a truth file names."""

# pathlib's tests raise on a name that is too long or a folder that is closed to us; these answer False.
# ruff: noqa: PTH112, PTH113

import re
from collections.abc import Iterable
from os.path import isdir, isfile
from pathlib import Path

_NAMES_TRIED = 200
_ROOT = re.compile(r"(?:[A-Za-z]:)?/+|[A-Za-z]:")
_SUFFIXES = ("", ".wav", ".WAV")


def default_audio_folder(truth: Path, names: Iterable[str]) -> Path:
    """`audio/` beside the truth file, or the truth file's own folder if that holds more of the clips."""
    own = truth.parent
    audio = own / "audio"
    if not isdir(audio):
        return own
    named = [name for name in names if name.strip()]
    tried = named[:: len(named) // _NAMES_TRIED + 1]
    return max((audio, own), key=lambda folder: sum(find_clip(folder, name) is not None for name in tried))


def find_clip(folder: Path, name: str) -> Path | None:
    """The file that `name` means, if there is one. It is never searched for in other sub-folders."""
    if not name.strip():
        return None
    portable = name.strip().replace("\\", "/")
    for spelling in dict.fromkeys((name, portable)):
        if clip := _existing(folder / spelling):
            return clip
    root = _ROOT.match(portable)
    if root is None or isdir(Path(portable).parent):
        return None
    return _relocated(folder, portable[root.end() :].split("/"))


def _relocated(folder: Path, parts: list[str]) -> Path | None:
    """A path from another machine: the part after `folder`'s own name, or else its longest end that fits.

    A shorter end is not tried when the clip is missing there: `bob/1.wav` is not `1.wav`.
    """
    *directories, file = parts
    for start in range(len(parts)):
        directory = folder.joinpath(*directories[start:])
        if isdir(directory) or (start and directories[start - 1] == folder.name):
            return _existing(directory / file)
    return None


def _existing(path: Path) -> Path | None:
    for suffix in _SUFFIXES:
        if isfile(f"{path}{suffix}"):
            return Path(f"{path}{suffix}") if suffix else path
    return None
