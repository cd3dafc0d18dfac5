"""The `[type : words]` marks of MASSIVE and SLURP."""

import re

from mtt_tui.formats.vendors.collector import Collector
from mtt_tui.formats.vendors.json_records import Record
from mtt_tui.formats.vendors.offsets import joined, moved
from mtt_tui.model.cases import Annotation
from mtt_tui.model.errors import InputError

_MARK = re.compile(r"\[ *+([^\s\[\]:]++) *+:([^\[\]]*+)\]")


def marked_text(
    data: Collector, row: Record, plain_key: str, marked_key: str
) -> tuple[str, tuple[Annotation, ...] | None]:
    """The row's plain text, with the entities of its marked one."""
    text = row.text(plain_key)
    if not (marked := row.text(marked_key)).strip():
        return text, None
    pieces = _MARK.split(marked)
    parts = [(pieces[0], "")]
    for name, words, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts += [(words.strip(), name), (after, "")]
    unmarked, entities = joined(parts)
    if (placed := moved(entities, unmarked, text)) is not None:
        return text, placed
    if "[" in unmarked or "]" in unmarked:
        raise InputError(f'a mark in "{marked_key}" is broken. Write it as [type : words].')
    if text:
        data.warn(
            f'"{marked_key}" has other words than "{plain_key}", and is used. Make them agree.', row.line
        )
    return unmarked, entities
