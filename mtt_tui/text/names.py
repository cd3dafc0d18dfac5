"""Long names in little room, keeping what tells them apart."""

import re
from itertools import takewhile

from rich.cells import cell_len, set_cell_size

_PARTS = re.compile(r"[A-Z]+(?![a-z])[_./:-]*|[A-Z]?[^A-Z_./:-]+[_./:-]*|.")
_CONFUSION = re.compile(r"([^\s,]+)( (?:is )?taken for )([^\s,]+)")
_NAME = re.compile(r"[^\s,\"“”]*(?:[_:/]|[a-z][A-Z])[^\s,\"“”]*")
_SHORTEST = 10


def fitted(text: str, width: int) -> str:
    """A line that names things, shortened where that costs least. What is still too long is the caller's."""
    if cell_len(text) <= width:
        return text
    if found := _CONFUSION.search(text):
        room = width - cell_len(text[: found.start()]) - bool(text[found.end() :])
        for verb, cut in ((found[2], False), (" → ", True)):
            one, other = apart(found[1], found[3], room - len(verb), cut=cut)
            if cell_len(one + verb + other) <= room:
                break
        return text[: found.start()] + one + verb + other + text[found.end() :]
    # A name that starts at the edge is left to the caller's cut, or it would be two ellipses and a letter.
    if (found := _NAME.search(text)) and width - cell_len(text[: found.start()]) > _SHORTEST // 2:
        room = max(width - cell_len(text[: found.start()]) - bool(text[found.end() :]), _SHORTEST)
        return text[: found.start()] + _tail(found[0], room) + text[found.end() :]
    return text


def apart(one: str, other: str, room: int, *, cut: bool = True) -> tuple[str, str]:
    """Two names in `room` cells together. They lose what they must of their shared start, then end."""
    sides = [_PARTS.findall(one), _PARTS.findall(other)]
    for end in (0, -1):
        pairs = zip(*(side[::-1] if end else side for side in sides), strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        whole = sides
        for dropped in range(1, min(shared, min(map(len, whole)) - 1) + 1):
            if cell_len(one + other) <= room:
                break
            if len("".join(whole[0][-dropped:] if end else whole[0][:dropped])) > 1:
                sides = [[*side[:-dropped], "…"] if end else ["…", *side[dropped:]] for side in whole]
                one, other = ("".join(side) for side in sides)
    if cut and cell_len(one + other) > room:
        one = _head(one, max(room // 2, room - cell_len(other)))
        other = _head(other, room - cell_len(one))
    return one, other


def _head(name: str, room: int) -> str:
    return name if cell_len(name) <= room else set_cell_size(name, max(room - 1, 1)) + "…"


def _tail(name: str, room: int) -> str:
    """Names are most alike at their start."""
    parts = _PARTS.findall(name)
    tails = (name, *("…" + "".join(parts[start:]) for start in range(1, len(parts))))
    return next((tail for tail in tails if cell_len(tail) <= room), _head(name, room))
