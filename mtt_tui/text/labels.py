"""Intent names that differ to a comparison, and hardly to a reader."""

import re
from functools import lru_cache

_PARTS = re.compile(r"\s*[+#&|,;]\s*")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


@lru_cache(maxsize=1 << 12)
def likeness(label: str) -> tuple[str, ...]:
    """Equal for `a+b` and `b+a`, for `1` and `1.0`, and for any case."""
    parts = _PARTS.split(label.casefold())
    return tuple(sorted(whole[1] if (whole := _WHOLE_NUMBER.fullmatch(part)) else part for part in parts))


def difference(one: str, other: str) -> str:
    """A sentence's start, for two labels of the same `likeness`."""
    if one.casefold() == other.casefold():
        how = "case"
    else:
        how = "the order of their parts" if _PARTS.search(one) else "how the number is written"
    return f"the intents {one} and {other} differ only in {how}"
