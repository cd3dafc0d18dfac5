"""All that a run's requests have cost, also those whose answers are not scored or were replaced."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mtt_tui.engines.meter import reporting_spending
from mtt_tui.model.answers import Usage
from mtt_tui.model.cases import Json
from mtt_tui.runs.database import connect
from mtt_tui.runs.store import RunStore

SPENT = "spent"
FORMAT = 1
_SECONDS_BETWEEN_SAVES = 1


class Spent(NamedTuple):
    tokens: int = 0
    cost: float = 0.0

    @classmethod
    def read(cls, stored: Json) -> "Spent":
        return cls(stored["tokens"], stored["cost"]) if stored else cls()

    def plus(self, usage: Usage, sign: int = 1) -> "Spent":
        tokens = (usage.input_tokens or 0) + (usage.output_tokens or 0)
        return Spent(self.tokens + sign * tokens, self.cost + sign * (usage.cost or 0))

    def at_least(self, other: "Spent") -> "Spent":
        return Spent(max(self.tokens, other.tokens), max(self.cost, other.cost))


@contextmanager
def spending_recorded(store: RunStore, so_far: Spent = Spent()) -> Iterator[None]:  # noqa: B008
    """Adds every request made inside to the run's total. `so_far` is what its stored answers prove."""
    unsaved, saved_at = Spent(), time.monotonic()

    def save() -> None:
        nonlocal unsaved, saved_at
        if any(unsaved) and os.access(store.folder, os.W_OK):
            _add(store, so_far, unsaved)
        unsaved, saved_at = Spent(), time.monotonic()

    def note(usage: Usage) -> None:
        nonlocal unsaved
        unsaved = unsaved.plus(usage)
        if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
            save()

    try:
        with reporting_spending(note):
            yield
    finally:
        save()


def _add(store: RunStore, so_far: Spent, more: Spent) -> None:
    with connect(store.folder) as connection, connection:
        # Two processes may be explaining the same run.
        connection.execute("BEGIN IMMEDIATE")
        row = connection.execute("SELECT data FROM meta WHERE name = ?", (SPENT,)).fetchone()
        before = Spent.read(row and json.loads(row[0])).at_least(so_far)
        total = {"format": FORMAT, "tokens": before.tokens + more.tokens, "cost": before.cost + more.cost}
        connection.execute("REPLACE INTO meta VALUES (?, ?)", (SPENT, json.dumps(total)))
