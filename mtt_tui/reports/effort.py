"""A run's latency, tokens, cost and steadiness, in words."""

from collections.abc import Iterator

from mtt_tui.model.summary import Summary


def effort_rows(summary: Summary) -> Iterator[tuple[str, str]]:
    """A label and a line for each figure that is known."""
    yield from ()
