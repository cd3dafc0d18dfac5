"""Confusion matrices and confidence histograms. Importing this loads matplotlib, but never a window."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mtt_tui.scoring.rasa_view import LabelReport
from mtt_tui.text.display import visible

MOST_LABELS = 80
LONGEST_LABEL = 40
BINS = 20
RIGHT, WRONG = "#2166ac", "#d95f02"
CELL_INCHES = 0.24
LETTER_INCHES = 0.075


def confusion_matrix(report: LabelReport, title: str, file_format: str = "png") -> bytes:
    """Right answers in blue, wrong ones in orange. Of very many labels, those with most errors."""
    labels = _most_confused(report)
    if len(labels) < len(report.labels):
        title += f"\nthe {len(labels)} of {len(report.labels):,} labels with most errors"
    counts = np.array([[report.cells.get((true, got), 0) for got in labels] for true in labels])
    names = [_short(label) for label in labels]
    side, margin = max(3.6, CELL_INCHES * len(labels)), 0.7 + LETTER_INCHES * max(map(len, names))
    width, height = margin + side + 0.5, margin + side + 0.7
    with _plain_text():
        # Laid out by hand, since measuring hundreds of texts takes longer than drawing them.
        figure = Figure((width, height))
        axes = figure.add_axes((margin / width, margin / height, side / width, side / height))
        _draw_cells(axes, counts, side / len(labels))
        axes.set_xticks(range(len(names)), names, rotation=90, fontsize=8)
        axes.set_yticks(range(len(names)), names, fontsize=8)
        figure.supxlabel("Predicted", x=(margin + side / 2) / width, fontsize=10)
        figure.supylabel("True", x=0.1 / width, y=(margin + side / 2) / height, fontsize=10)
        axes.set_title(title, y=1, fontsize=11)
        return _saved(figure, file_format)


def histogram(right: Sequence[float], wrong: Sequence[float], title: str, file_format: str = "png") -> bytes:
    """Each side has its own scale, or a few wrong answers would vanish beside many right ones."""
    both = [*right, *wrong]
    edges = np.linspace(min(0, *both), max(1, *both), BINS + 1).tolist()
    with _plain_text():
        figure = Figure((8, 5))
        figure.subplots_adjust(left=0.11, right=0.97, top=0.87, bottom=0.1, hspace=0.3)
        sides = zip(
            figure.subplots(2, sharex=True), (right, wrong), ("Right", "Wrong"), (RIGHT, WRONG), strict=True
        )
        for axes, values, name, colour in sides:
            axes.hist(np.array(values), edges, color=colour, edgecolor="white")
            axes.set_title(f"{name}: {len(values):,}", loc="left", fontsize=10)
            axes.set(ylabel="Count", ylim=(0, None if values else 1))
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        figure.supxlabel("Confidence", fontsize=10)
        figure.suptitle(title)
        return _saved(figure, file_format)


def _most_confused(report: LabelReport) -> list[str]:
    errors: Counter[str] = Counter()
    for (true, got), count in report.cells.items():
        if true != got:
            errors.update({true: count, got: count})
    return sorted(sorted(report.labels, key=lambda label: -errors[label])[:MOST_LABELS])


def _draw_cells(axes: Axes, counts: np.ndarray, cell_inches: float) -> None:
    size = len(counts)
    diagonal, scale = np.eye(size, dtype=bool), LogNorm(0.4, max(2, counts.max()))
    edges = np.arange(size + 1) - 0.5
    for hidden, colours in ((~diagonal, "Blues"), (diagonal, "Oranges")):
        axes.pcolormesh(
            edges, edges, np.ma.masked_where(hidden | (counts == 0), counts), cmap=colours, norm=scale
        )
    for draw_lines in (axes.hlines, axes.vlines):
        draw_lines(edges, edges[0], edges[-1], colors="0.9", linewidth=0.5)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]))
    for row, column in zip(*counts.nonzero(), strict=True):
        text = str(counts[row, column])
        colour = "white" if scale(counts[row, column]) > 0.65 else "black"
        points = min(10, 100 * cell_inches / max(3, len(text)))
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=points)


def _short(label: str) -> str:
    name, half = visible(label) or "(none)", LONGEST_LABEL // 2
    return name if len(name) <= LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"


@contextmanager
def _plain_text() -> Iterator[None]:
    """A `$` in a label is no formula, and a letter that the font lacks is no reason for a warning."""
    with rc_context({"text.parse_math": False, "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def _saved(figure: Figure, file_format: str) -> bytes:
    picture = BytesIO()
    figure.savefig(picture, format=file_format, dpi=100)
    return picture.getvalue()
