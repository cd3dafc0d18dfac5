"""Offsets as services count them, turned into Python's."""

from mtt_tui.model.errors import EngineError

UNITS = {"code_points": ("utf-32-le", 4), "utf16": ("utf-16-le", 2), "bytes": ("utf-8", 1)}


def span_in_code_points(text: str, start: int, end: int, unit: str) -> tuple[int, int]:
    encoding, width = UNITS[unit]
    encoded = text.encode(encoding, "replace")
    length = len(encoded) // width
    if not 0 <= start <= end <= length:
        fault = f"are outside the text, which has {length}"
    else:
        try:
            before, through = (encoded[: offset * width].decode(encoding) for offset in (start, end))
            return len(before), len(through)
        except UnicodeDecodeError:
            fault = "cut a character in two"
    raise EngineError(f"An entity's offsets {start} to {end} ({unit}) {fault}. Check `offsets`.")
