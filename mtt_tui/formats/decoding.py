"""The one path from bytes to text, for every format: encodings, byte-order marks and line ends."""

import codecs
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.formats.files import read_bytes
from mtt_tui.model.errors import InputError

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,80}encoding\s*=\s*["']([\w.-]+)""")
# Accented letters and curly quotes in UTF-8: pairs that real Windows-1252 text does not hold.
_TELLTALE_UTF8 = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]")
MAX_LINES = 5_000_000
_SAMPLE_BYTES = 2**20
_SAVE_AS_UTF8 = "Save the file as UTF-8."


@dataclass(frozen=True, slots=True)
class TextFile:
    path: Path
    raw: str
    """With its own line ends. `encode(raw)` gives back the file, byte for byte."""
    encoding: str
    bom: bytes
    digest: str
    """SHA-256 of the file's bytes."""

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
            return self.bom + raw.encode(self.encoding)
        except UnicodeEncodeError as error:
            message = f"{raw[error.start]!r} cannot be written in {self.encoding}. {_SAVE_AS_UTF8}"
            raise InputError(message, self.path) from None


def read_text(path: Path) -> TextFile:
    return decode(read_bytes(path), path)


def decode(data: bytes, path: Path) -> TextFile:
    bom, encoding = next(((mark, name) for mark, name in _MARKS if data.startswith(mark)), (b"", ""))
    body = data[len(bom) :]
    encoding = encoding or _detect_encoding(body, path)
    try:
        raw = body.decode(encoding)
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"this line is not valid {encoding} text. {_SAVE_AS_UTF8}", path, line) from None
    except (LookupError, UnicodeError):
        raise InputError(f"the encoding {encoding} is not known. {_SAVE_AS_UTF8}", path, 1) from None
    if "\0" in raw:
        raise _not_text(path)
    if max(raw.count("\n"), raw.count("\r")) > MAX_LINES:
        raise InputError(f"holds more than the limit of {MAX_LINES:,} lines. Split it.", path)
    return TextFile(path, raw, encoding, bom, hashlib.sha256(data).hexdigest())


def paste_remedy(text: str, line: int) -> str | None:
    """For a syntax error at `line`: text that was copied from a web page has faults that are hard to see."""
    lines = text.split("\n")[max(line - 2, 0) : line]
    if any(each.startswith("```") for each in lines):
        return "Remove the ``` lines around it."
    if any("\xa0" in each for each in lines):
        return "There is a no-break space on this line or the one before. Type an ordinary space."
    return None


def _detect_encoding(body: bytes, path: Path) -> str:
    if b"\0" in body:
        return _unmarked_utf16(body, path)
    if _is_utf8(body):
        return "utf-8"
    declared = _XML_ENCODING.match(body)
    if declared and not declared[1].lower().startswith(b"utf"):
        return declared[1].decode()
    if _TELLTALE_UTF8.search(body):
        return "utf-8"
    if _is_another_script(body[:_SAMPLE_BYTES]):
        raise InputError(f"the encoding is not UTF-8, UTF-16 or Windows-1252. {_SAVE_AS_UTF8}", path)
    return "cp1252"


def _unmarked_utf16(body: bytes, path: Path) -> str:
    """Every format starts with ASCII, which UTF-16 pads with a zero byte on one side."""
    if re.match(rb"(?:[^\0]\0){3}", body):
        return "utf-16-le"
    if re.match(rb"(?:\0[^\0]){3}", body):
        return "utf-16-be"
    raise _not_text(path)


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _is_another_script(sample: bytes) -> bool:
    """Western text has the odd accent; Cyrillic, Arabic or Chinese has whole words of high bytes."""
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    return 2 * sum(length for length in runs if length >= 4) > sum(runs)


def _not_text(path: Path) -> InputError:
    return InputError("this is not a text file. Save it as UTF-8 text, or name another file.", path)
