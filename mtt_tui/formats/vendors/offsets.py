"""Places in a text, as other formats count them."""

from collections.abc import Iterable, Sequence

from mtt_tui.formats.vendors.collector import label
from mtt_tui.model.cases import Annotation
from mtt_tui.model.errors import InputError


def from_utf16(text: str, offset: int) -> int:
    """Microsoft's services count an emoji as two. An offset past the end stays past it."""
    units = text.encode("utf-16-le")
    try:
        return len(units[: 2 * offset].decode("utf-16-le")) + max(offset - len(units) // 2, 0)
    except UnicodeDecodeError:
        raise InputError("an entity's offset cuts a character in two. Count in UTF-16 code units.") from None


def joined(parts: Iterable[tuple[str, str]]) -> tuple[str, tuple[Annotation, ...]]:
    """The text and entities of parts, each some text and its entity's name or `""`."""
    texts, spans, length = [], [], 0
    for words, name in parts:
        if name and words.strip():
            spans.append((name, length, length + len(words)))
        texts.append(words)
        length += len(words)
    text = "".join(texts)
    return text, tuple(label(name, text, start, end) for name, start, end in spans)


def moved(entities: Sequence[Annotation], old: str, new: str) -> tuple[Annotation, ...] | None:
    """The entities of `old` in `new`; `None` unless the two differ only in spacing and case."""
    here, there = ([at for at, sign in enumerate(text) if not sign.isspace()] for text in (old, new))
    if [old[at].casefold() for at in here] != [new[at].casefold() for at in there]:
        return None
    place = dict(zip(here, there, strict=True))
    return tuple(label(e.name, new, place[e.start or 0], place[(e.end or 0) - 1] + 1) for e in entities)
