"""Finding the clips that a truth file names."""

# pathlib's tests raise on a name that is too long or a folder that is closed to us; these answer False.
# ruff: noqa: PTH112, PTH113

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from os.path import isdir, isfile
from pathlib import Path

from mtt_tui.formats.audio.stretches import DURATION, SLACK_SECONDS, split_stretch, stretch_name
from mtt_tui.formats.audio.wav import whole_seconds
from mtt_tui.model.cases import Case

_NAMES_TRIED = 200
_ROOT = re.compile(r"(?:[A-Za-z]:)?/+|[A-Za-z]:")
_SUFFIXES = ("", ".wav", ".WAV")


def default_audio_folder(truth: Path, names: Iterable[str]) -> Path:
    """Of `audio/` and `clips/` beside the truth file, and its own folder, the one with most of the clips."""
    own = truth.parent
    named = [name for name in names if name.strip()]
    tried = named[:: len(named) // _NAMES_TRIED + 1]

    def found(folder: Path) -> int:
        return sum(find_clip(folder, name) is not None for name in tried)

    folders = [own / "audio", own] if isdir(own / "audio") else [own]
    others = [folder for folder in (own / "clips", *_roots(own, tried[:1])) if isdir(folder)]
    return max(folders + others, key=found) if folders[1:] or others else own


def _roots(own: Path, names: Iterable[str]) -> Iterator[Path]:
    """The folders above `own` from which a name leads down through it, as from a repository's root."""
    own = own.resolve()
    for name, root in product(names, own.parents):
        if name.startswith(f"{own.relative_to(root).as_posix()}/"):
            yield root


def case_clip(folder: Path, case: Case) -> Path | None:
    """As `find_clip`, but only the start of a recording that is longer than its manifest says."""
    path, stated = find_clip(folder, case.audio), dict(case.columns).get(DURATION)
    with suppress(ValueError):
        if path and stated and whole_seconds(path) > float(stated) + SLACK_SECONDS:
            return Path(stretch_name(str(path), 0, float(stated)))
    return path


def find_clip(folder: Path, name: str) -> Path | None:
    """The file that `name` means, if there is one. It is never searched for in other sub-folders.

    A stretch stays in the name, for `read_clip`.
    """
    whole, stretch = split_stretch(name.strip())
    if stretch is None:
        return _find_file(folder, name)
    return (path := _find_file(folder, whole)) and Path(f"{path}{stretch.fragment}")


def _find_file(folder: Path, name: str) -> Path | None:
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
