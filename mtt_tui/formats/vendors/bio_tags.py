"""Entities that are given as a tag for each token."""

import re
from collections.abc import Sequence

from mtt_tui.formats.vendors.collector import label
from mtt_tui.model.cases import Annotation
from mtt_tui.model.errors import InputError

TAG = re.compile(r"O|([BIESLU])-(.+)")
# Not `str.split`: a no-break space may be inside a token.
FIELD = re.compile(r"[^ \t]+")


def tagged(tokens: Sequence[str], tags: Sequence[str]) -> tuple[str, tuple[Annotation, ...]]:
    """The tokens with spaces between, and their entities. An `I-` that continues nothing starts one."""
    spans: list[tuple[str, int, int]] = []
    start, unfinished = 0, None
    for token, tag in zip(tokens, tags, strict=True):
        if not (found := TAG.fullmatch(tag)):
            raise InputError(f"{tag[:40]!r} is not a tag. Write O, B-type or I-type.")
        place, name, end = found[1], found[2], start + len(token)
        if name:
            continues = name == unfinished and place in "IEL"
            spans.append((name, spans.pop()[1] if continues else start, end))
        start, unfinished = end + 1, name if place in ("B", "I") else None
    text = " ".join(tokens)
    return text, tuple(label(name, text, start, end) for name, start, end in spans)
