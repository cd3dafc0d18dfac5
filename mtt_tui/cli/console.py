"""What the commands that print tables of cases share."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mtt_tui.reports.styled import QUIET, WARN, plain

PIPED_WIDTH = 120


def result_console() -> Console:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    return console


def print_rows(console: Console, rows: Sequence[Sequence[Text]], *, counts: bool = False) -> None:
    if rows:
        print_table(console, grid(rows, counts=counts))


def grid(rows: Sequence[Sequence[Text]], *, counts: bool = False) -> Table:
    """A label or count, then columns that wrap under themselves."""
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(no_wrap=True, justify="right" if counts else "left")
    for _ in rows[0][1:]:
        table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def print_table(console: Console, table: Table) -> None:
    """Without the spaces that Rich pads each line with, which litter logs."""
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def print_caveats(console: Console, notes: Sequence[str]) -> None:
    for note in notes:
        console.print(plain(f"! {note}", WARN), soft_wrap=True)


def print_more(console: Console, count: int, remedy: str) -> None:
    if count > 0:
        console.print(plain(f"and {count:,} more; {remedy}", QUIET), soft_wrap=True)
