"""Showing users' text in a terminal without letting it act on the terminal."""

from collections.abc import Iterable
from pathlib import Path

_STAND_INS = {
    **{code: chr(0x2400 + code) for code in range(0x20)},
    0x7F: "␡",
    **dict.fromkeys(range(0x80, 0xA0), "�"),
    **dict.fromkeys((0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)), "�"),
    **dict.fromkeys(range(0xD800, 0xE000), "�"),
}


def visible(text: str) -> str:
    """Replace control characters and direction overrides one for one, so that offsets stay right."""
    return text if text.isprintable() else text.translate(_STAND_INS)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 case`, `1,200 cases`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(rate: float | None) -> str:
    """One decimal place, never rounded to a perfect or an empty score that was not reached."""
    if rate is None:
        return "n/a"
    if 0 < rate < 1:
        rate = min(max(rate, 0.001), 0.999)
    return f"{rate:.1%}"


def clock(seconds: float) -> str:
    """`1:05`, `2:01:05`."""
    minutes, second = divmod(round(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def ago(seconds: float) -> str:
    for length, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= length:
            return f"{int(seconds // length)} {unit} ago"
    return "just now"


def shown_path(path: Path) -> str:
    """Relative to the working directory where it lies below it."""
    path = path.absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def did_you_mean(name: str, known: Iterable[str], prefix: str = "") -> str:
    """A sentence to add to a message, if one of the known names is near."""
    from difflib import get_close_matches

    return "".join(f" Did you mean `{prefix}{near}`?" for near in get_close_matches(name, known, 1))
