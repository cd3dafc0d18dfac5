"""Amazon Lex's test sets: a table of single inputs and of conversations."""

from collections.abc import Iterator, Mapping

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.table.header import is_blank_or_comment
from mtt_tui.formats.table.names import simple
from mtt_tui.formats.table.rows import check_shape
from mtt_tui.formats.table.tsv import split_table
from mtt_tui.formats.vendors.collector import Collector
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted

_SLOT = "expectedoutputslot"
_NO_CONVERSATION = ("", "-", "n/a")


def read_lex(file: TextFile) -> Dataset:
    data, (header, _, rows) = Collector(file.path), split_table(file)
    names, begun, replies = [simple(cell) for cell in header.cells], set[str](), list[int]()
    for row in rows:
        if is_blank_or_comment(row.cells, len(names)) or [simple(cell) for cell in row.cells] == names:
            continue
        with data.row(row.line):
            check_shape(row, len(names))
            cells = dict.fromkeys(names, "") | dict(zip(names, map(str.strip, row.cells), strict=False))
            conversation = cells.get("conversation", "").lower()
            if cells.get("source", "").lower() == "agent":
                continue
            if conversation in begun:
                replies.append(row.line)
                continue
            begun |= {conversation}.difference(_NO_CONVERSATION)
            slots = tuple(_slots(cells)) if any(name.startswith(_SLOT) for name in names) else None
            data.add(Case(cells["input"], cells["expectedoutputintent"] or None, slots, line=row.line))
    if replies:
        data.warn(
            f"left out {counted(len(replies), 'reply', 'replies')} in conversations, since a reply's intent"
            " depends on the turns before it. Only each conversation's first input is tested.",
            replies[0],
        )
    return data.dataset("lex", file.digest)


def _slots(cells: Mapping[str, str]) -> Iterator[Annotation]:
    for column, cell in cells.items():
        if column.startswith(_SLOT) and cell:
            name, _, value = (part.strip() for part in cell.partition("="))
            if not (name and value):
                raise InputError(
                    f"the slot {cell[:60]!r} has no name or no value. Write it like city = Porto."
                )
            yield Annotation(name, value)
