"""A zip or a folder, seen as named files. Only those that a reader asks for are opened."""

import hashlib
import io
import lzma
import struct
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from mtt_tui.formats.decoding import TextFile, decode
from mtt_tui.formats.files import check_size, read_bytes
from mtt_tui.formats.syntax.faults import refuse_merge_conflict
from mtt_tui.model.errors import InputError, Problem

_ZIP_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


class Package(ABC):
    """Names and glob patterns are relative to its top, with `/` between their parts."""

    def __init__(self, path: Path, top: Path) -> None:
        self.path = path
        """What the user named."""
        self.top = top
        self.warnings: list[Problem] = []
        self._size = 0
        self._hash = hashlib.sha256()

    @abstractmethod
    def names(self, pattern: str) -> list[str]:
        """In order, leaving out hidden files."""

    @abstractmethod
    def _content(self, name: str) -> bytes: ...

    def holds(self, patterns: Sequence[str]) -> bool:
        return all(map(self.names, patterns))

    def file(self, name: str) -> TextFile:
        content = self._content(name)
        self._size += len(content)
        check_size(self._size, self.path)
        file = decode(content, self.top / name)
        refuse_merge_conflict(file)
        self.warnings += file.warnings
        self._hash.update(file.digest.encode())
        return file

    @property
    def digest(self) -> str:
        """Of the files read so far."""
        return self._hash.hexdigest()


class Folder(Package):
    def names(self, pattern: str) -> list[str]:
        found = (path.relative_to(self.top) for path in self.top.glob(pattern) if path.is_file())
        return sorted(name.as_posix() for name in found if not _is_hidden(name.parts))

    def _content(self, name: str) -> bytes:
        return read_bytes(self.top / name)


class Zip(Package):
    def __init__(self, data: bytes, path: Path) -> None:
        super().__init__(path, path)
        self.data = data
        with zip_faults(path):
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        check_size(sum(member.file_size for member in self._archive.infolist()), path)
        # Some Windows tools write their own separator.
        names = ((member.filename.replace("\\", "/"), member) for member in self._archive.infolist())
        paths = ((PurePosixPath(name.lstrip("/")), member) for name, member in names if name[-1:] != "/")
        self._members = {name: member for name, member in paths if not _is_hidden(name.parts)}

    def names(self, pattern: str) -> list[str]:
        depth = pattern.count("/") + 1
        return sorted(str(name) for name in self._ending_in(pattern) if len(name.parts) == depth)

    def holds(self, patterns: Sequence[str]) -> bool:
        return bool(self._tops(patterns))

    def enter(self, patterns: Sequence[str]) -> None:
        """Takes for its top the folder that holds these: repacking often adds one."""
        top, *others = tops = self._tops(patterns)
        if others:
            shown = ", ".join(map(str, tops[:5]))
            raise InputError(f"holds several sets of data ({shown}). Unzip it and name one.", self.path)
        self.top = self.path / top
        self._members = {n.relative_to(top): m for n, m in self._members.items() if n.is_relative_to(top)}

    def _tops(self, patterns: Sequence[str]) -> list[PurePosixPath]:
        tops = [{name.parents[each.count("/")] for name in self._ending_in(each)} for each in patterns]
        return sorted(set.intersection(*tops))

    def _ending_in(self, pattern: str) -> Iterator[PurePosixPath]:
        return (name for name in self._members if PurePosixPath(str(name).lower()).match(pattern.lower()))

    def _content(self, name: str) -> bytes:
        member = self._members[PurePosixPath(name)]
        with zip_faults(self.path), self._archive.open(member) as file:
            return file.read(member.file_size)


@contextmanager
def zip_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS as error:
        raise InputError(f"the zip file cannot be read ({error}). Export or save it again.", path) from None


def _is_hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)
