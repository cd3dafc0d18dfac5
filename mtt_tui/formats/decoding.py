"""The one path from bytes to text, for every format: encodings, byte-order marks and line ends."""

import hashlib
import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from mtt_tui.formats.files import read_bytes
from mtt_tui.formats.reading import assumed_encoding
from mtt_tui.model.errors import InputError, Problem

# No detector tells code pages apart on a small file, so none is guessed but the commonest.
_CODE_PAGE = "cp1252"
_UNICODE = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_ENCODINGS = (*_UNICODE, "ascii", _CODE_PAGE)
_MARKS = {"\ufeff".encode(name): name for name in _UNICODE}
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,80}encoding\s*=\s*["'](?!utf)([\w.-]+)""", re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z\x80-\uffff]+")
_SEPARATORS = r"([\t\r\n,;])"
NOT_UNICODE = "this file is not Unicode, so it was read as Windows-1252"
MAX_LINES = 5_000_000
_NAME_IT = "Name the file's encoding with --encoding, or save it as UTF-8."


@dataclass(frozen=True, slots=True)
class TextFile:
    path: Path
    raw: str
    """With its own line ends. `encode(raw)` gives back the file, byte for byte."""
    encoding: str
    bom: bytes
    digest: str
    """SHA-256 of the file's bytes."""
    warnings: tuple[Problem, ...] = ()
    original: bytes = field(default=b"", repr=False)
    """Its bytes, where encoding `raw` would give others: cp932 has two codes for some characters."""

    @property
    def text(self) -> str:
        """With every line end as a line feed."""
        return self.raw.replace("\r\n", "\n").replace("\r", "\n")

    @property
    def newline(self) -> str:
        """The file's first line end."""
        found = re.search(r"\r\n?|\n", self.raw)
        return found[0] if found else "\n"

    def encode(self, raw: str) -> bytes:
        """Edited text in the file's own encoding, behind its own byte-order mark."""
        try:
            return self.bom + (self._spliced(raw) if self.original else raw.encode(self.encoding))
        except UnicodeEncodeError as error:
            message = (
                f"{error.object[error.start]!r} cannot be written in {self.encoding}. Save the file as UTF-8."
            )
            raise InputError(message, self.path) from None

    def _spliced(self, raw: str) -> bytes:
        """Every cell and line that is unchanged keeps its bytes."""
        from rapidfuzz.distance import Levenshtein

        old, new = re.split(_SEPARATORS, self.raw), re.split(_SEPARATORS, raw)
        kept = re.split(_SEPARATORS.encode(), self.original)
        steps = Levenshtein.opcodes(old, new, score_hint=32).as_list()
        # A piece between two changes may be reported as changed itself, and a moved one always is.
        displaced = {
            text: data
            for tag, start, end, _, _ in steps
            if tag != "equal"
            for text, data in zip(old[start:end], kept[start:end], strict=False)
        }
        pieces: list[bytes] = []
        for tag, start, end, at, to in steps:
            changed = (displaced.get(text) or text.encode(self.encoding) for text in new[at:to])
            pieces += kept[start:end] if tag == "equal" else changed
        spliced = b"".join(pieces)
        # In an encoding with escape sequences, the pieces do not stand alone.
        return spliced if spliced.decode(self.encoding, "replace") == raw else raw.encode(self.encoding)


def read_text(path: Path) -> TextFile:
    return decode(read_bytes(path), path)


def decode(data: bytes, path: Path) -> TextFile:
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False)
    bom = max((mark for mark in _MARKS if data.startswith(mark)), key=len, default=b"")
    encoding = _MARKS.get(bom) or (found["encoding"] or "ascii").replace("ascii", "utf-8")
    named = _named_encoding(data) if encoding == _CODE_PAGE else None
    encoding = named or encoding
    try:
        raw = data[len(bom) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"this line is not valid {encoding} text. {_NAME_IT}", path, line) from None
    except (LookupError, UnicodeError):
        raise InputError(f"the encoding {encoding} is not known. {_NAME_IT}", path, 1) from None
    if "\0" in raw:
        raise InputError("this is not a text file. Save it as UTF-8 text, or name another file.", path)
    if max(raw.count("\n"), raw.count("\r")) > MAX_LINES:
        raise InputError(f"holds more than the limit of {MAX_LINES:,} lines. Split it.", path)
    warnings = _not_unicode(raw, path) if encoding == _CODE_PAGE and not named else ()
    original = data if named and raw.encode(encoding, "replace") != data else b""
    return TextFile(path, raw, encoding, bom, hashlib.sha256(data).hexdigest(), warnings, original)


def _named_encoding(data: bytes) -> str | None:
    """By the user, else by an XML declaration."""
    return assumed_encoding() or (declared[1].decode() if (declared := _XML_ENCODING.match(data)) else None)


def _not_unicode(raw: str, path: Path) -> tuple[Problem, ...]:
    found = list(islice((word for word in _WORD.finditer(raw) if not word[0].isascii()), 3))
    if not found:
        return ()
    words = ", ".join(dict.fromkeys(f"“{word[0][:30]}”" for word in found))
    remedy = "If that is wrong, name its encoding with --encoding, such as cp1250."
    message = f"{NOT_UNICODE}: {words}. {remedy}"
    return (Problem("warning", message, str(path), raw.count("\n", 0, found[0].start()) + 1),)
