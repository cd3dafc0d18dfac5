"""Counting requests against a budget, and what they cost. Both hold for every task started inside them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Usage

_MILLION = 1_000_000
_budget: ContextVar["Budget | None"] = ContextVar("budget", default=None)
_on_spending: ContextVar[Callable[[Usage], None] | None] = ContextVar("on_spending", default=None)


class BudgetSpent(Exception):
    """The request was not made."""


class Budget:
    def __init__(self, most: int | None) -> None:
        self.left = most
        """`None` is no limit."""
        self.requests = 0
        self._kept_back = 0

    @contextmanager
    def in_force(self, sharers: int = 1) -> Iterator[None]:
        """`sharers` counts this work and what follows it. Each gets an equal share of what is left."""
        before, token = self._kept_back, _budget.set(self)
        self._kept_back = (self.left or 0) * (sharers - 1) // sharers
        try:
            yield
        finally:
            self._kept_back = before
            _budget.reset(token)

    def take(self) -> None:
        if self.left is not None:
            if self.left <= self._kept_back:
                raise BudgetSpent
            self.left -= 1
        self.requests += 1


def count_request() -> None:
    """Call it before each request for an answer. The gate does, for all that it makes."""
    if budget := _budget.get():
        budget.take()


@contextmanager
def reporting_spending(to: Callable[[Usage], None]) -> Iterator[None]:
    token = _on_spending.set(to)
    try:
        yield
    finally:
        _on_spending.reset(token)


def charged(usage: Usage, settings: Mapping[str, Json]) -> Usage:
    """`usage` with its cost at the engine's prices, once that has been reported as spent."""
    usage = usage._replace(cost=_cost(usage, settings))
    if (usage.cost or usage.input_tokens or usage.output_tokens) and (report := _on_spending.get()):
        report(usage)
    return usage


def _cost(usage: Usage, prices: Mapping[str, Json]) -> float | None:
    """Unknown without a price, or without the count that a price is for."""
    has_cached_price = prices["cached_input_price"] is not None
    cached = min(usage.cached_tokens or 0, usage.input_tokens or 0) if has_cached_price else 0
    counts = {
        "input_price": usage.input_tokens and usage.input_tokens - cached,
        "cached_input_price": cached,
        "output_price": usage.output_tokens,
        "request_price": _MILLION,
    }
    priced = [(prices[name], count) for name, count in counts.items() if prices[name] is not None]
    if not priced or any(count is None for _, count in priced):
        return None
    return float(sum(price * count for price, count in priced)) / _MILLION
