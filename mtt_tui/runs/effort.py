"""What a run's requests took: time, tokens and money, also for answers that are not kept."""

import json
import math
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import NamedTuple

from mtt_tui.engines.meter import reporting_spending
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answers, Replay, Usage
from mtt_tui.runs.database import connect
from mtt_tui.runs.store import RunStore

_QUANTILES = {"median": 0.5, "p95": 0.95}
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


class Effort:
    """Totals that answers can join and leave. Only `spent` covers more than the scored answers."""

    def __init__(self) -> None:
        self._seconds = {role: Counter[float]() for role in ("asr", "nlu", "both")}
        self._at_once = Counter[int]()
        self._input = self._output = self._counted = self._priced = 0
        self._cost = 0.0
        self._of_answers = Spent()
        self.recorded = Spent()
        """The run's own total of every request."""

    @property
    def spent(self) -> Spent:
        """The answers count where the total lacks them: in a live or killed run, or one of an earlier mtt."""
        return self.recorded.at_least(self._of_answers)

    def count(self, answers: Answers, sign: int) -> None:
        if answers.nlu_on_text and answers.nlu_on_text.usage:
            self._of_answers = self._of_answers.plus(answers.nlu_on_text.usage, sign)
        if not (requests := list(_requests(answers))):
            return
        for role, usage in requests:
            self._seconds[role][usage.seconds or 0] += sign
            self._at_once[usage.at_once] += sign
            self._input += sign * (usage.input_tokens or 0)
            self._output += sign * (usage.output_tokens or 0)
            self._cost += sign * (usage.cost or 0)
            self._of_answers = self._of_answers.plus(usage, sign)
        if answers.asr and answers.nlu and len(requests) == 2:
            self._seconds["both"][float(f"{sum(usage.seconds or 0 for _, usage in requests):.3g}")] += sign
        self._counted += sign * any(usage.input_tokens is not None for _, usage in requests)
        self._priced += sign * any(usage.cost is not None for _, usage in requests)

    def summary(self) -> dict[str, Json]:
        asr, nlu, both = map(_spread, self._seconds.values())
        whole = both if asr["count"] and nlu["count"] else asr if asr["count"] else nlu
        total, cost, spent = self._input + self._output, round(self._cost, 9), self.spent
        tokens = {"input": self._input, "output": self._output, "total": total, "in_all": spent.tokens}
        return {
            "latency": {**whole, "at_once": max(+self._at_once, default=0), "asr": asr, "nlu": nlu},
            "tokens": (tokens if self._counted else dict.fromkeys(tokens))
            | {"per_case": total / self._counted if self._counted else None},
            "cost": {
                "total": round(spent.cost, 9) if self._priced or spent.cost else None,
                "scored": cost if self._priced else None,
                "per_1000": round(1000 * cost / self._priced, 9) if self._priced else None,
            },
        }


def _requests(answers: Answers) -> Iterator[tuple[str, Usage]]:
    for role, answer in (("asr", answers.asr), ("nlu", answers.nlu)):
        if answer and answer.usage:
            yield role, answer.usage
    for step in answers.action.steps if isinstance(answers.action, Replay) else ():
        if step.usage:
            yield "nlu", step.usage
        elif (part := step.nlu or step.choice) and part.usage:
            yield "nlu", part.usage


def _spread(counts: Counter[float]) -> dict[str, Json]:
    """By nearest rank, so each figure is the time of a real request."""
    times, count = sorted(+counts), counts.total()
    ranks = list(zip(times, accumulate(counts[seconds] for seconds in times), strict=True))
    return {
        name: next((seconds for seconds, rank in ranks if rank >= math.ceil(share * count - 1e-9)), None)
        for name, share in _QUANTILES.items()
    } | {"count": count}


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
