"""Learning curves in characters. Each has a letter as well as a colour."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from string import ascii_uppercase

from rich.text import Text

from mtt_tui.reports.styled import QUIET

Curve = Sequence[tuple[float, float]]

_COLOURS = ("cyan", "magenta", "yellow", "green", "blue", "red")
_AXIS_WIDTH = 8


def curve_mark(index: int) -> Text:
    return Text.assemble((ascii_uppercase[index % 26], f"bold {_COLOURS[index % len(_COLOURS)]}"))


def plot_curves(curves: Mapping[str, Curve], x_name: str, width: int, height: int) -> Text:
    """Rates against a count. `*` is where curves meet."""
    points = [point for curve in curves.values() for point in curve]
    columns, rows = width - _AXIS_WIDTH, height - 1
    if not points or columns < 20 or rows < 3:
        return Text()
    left, right = min(x for x, _ in points), max(x for x, _ in points)
    low, high = min(y for _, y in points), max(y for _, y in points)
    grid: dict[tuple[int, int], Text] = {}

    def place(x: float, y: float) -> tuple[int, int]:
        column = (x - left) / (right - left) if right > left else 0.5
        row = (high - y) / (high - low) if high > low else 0.5
        return round(row * (rows - 1)), round(column * (columns - 1))

    for index, curve in enumerate(curves.values()):
        for (x0, y0), (x1, y1) in pairwise(curve):
            steps = max(place(x1, y1)[1] - place(x0, y0)[1], 1)
            for step in range(1, steps):
                spot = place(x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps)
                grid[spot] = Text.assemble(("·", _COLOURS[index % len(_COLOURS)]))
    marked: dict[tuple[int, int], Text] = {}
    for index, curve in enumerate(curves.values()):
        for spot in {place(*point) for point in curve}:
            marked[spot] = Text.assemble(("*", "bold")) if spot in marked else curve_mark(index)
    grid |= marked
    labels = {0: f"{high:.1%}", rows - 1: f"{low:.1%}"} if high > low else {place(left, low)[0]: f"{low:.1%}"}
    lines = [
        Text.assemble(
            (f"{labels.get(row, ''):>6} │", QUIET), *(grid.get((row, c), " ") for c in range(columns))
        )
        for row in range(rows)
    ]
    ends = f"{left:,.0f}", f"{right:,.0f}"
    scale = ends[0] + x_name.center(columns - len("".join(ends))) + ends[1]
    return Text("\n").join([*lines, Text.assemble((" " * _AXIS_WIDTH + scale, QUIET))])
