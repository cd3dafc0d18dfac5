"""What a few labels tell of a whole log: how well an engine does, and which of two is better.

Both rest on lines in a random order, in which a line that was said twice comes twice. Only the labels up to
the first line that has none count, since any others were picked by a person.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, betaln, xlog1py, xlogy

from mtt_tui.model.cases import CONFIRMED, CORRECTED, Case, covers
from mtt_tui.model.drafts import AGAINST, ANSWER, DRAW, answer_of, repeats_of, state_of
from mtt_tui.model.rejecting import is_reject_name

Interval = tuple[float, float]
_RISK_OF_VERDICT, _RISK_OF_SHARE = 0.04, 0.01
"""Together, the chance that a comparison's interval is ever wrong."""
_PRIOR = 3
_SHARES = np.linspace(0, 1, 1001)


def random_order(rows: Sequence[Case], among: Iterable[int]) -> list[int]:
    """A row's places depend on nothing but itself, so they hold when other rows are dropped."""
    draws = ((at, f"{rows[at].cell(DRAW)} {n}") for at in among for n in range(repeats_of(rows[at])))
    keyed = sorted((hashlib.blake2b(draw.encode(), digest_size=8).digest(), at) for at, draw in draws)
    return [at for _, at in keyed]


def is_checked(row: Case) -> bool:
    return row.deleted or state_of(row) in (CONFIRMED, CORRECTED)


def is_labelled(row: Case) -> bool:
    return row.deleted or (is_checked(row) and bool(row.intent))


class Judge(NamedTuple):
    reject_intent: str

    def is_rejection(self, intent: str | None) -> bool:
        return bool(intent and (covers(self.reject_intent, intent) or is_reject_name(intent)))

    def agree(self, one: str, other: str) -> bool:
        return one == other or (self.is_rejection(one) and self.is_rejection(other))

    def differs(self, row: Case) -> bool:
        other = answer_of(row, AGAINST)
        return bool(other and (own := answer_of(row, ANSWER)) and not self.agree(own, other))

    def is_right(self, row: Case, side: str) -> bool:
        got, labels = answer_of(row, side), (row.intent, *row.also_right) if row.intent else ()
        return any(covers(label, got) or self.agree(label, got) for label in labels)


def labelled_so_far(rows: Sequence[Case], order: Iterable[int], is_done: Callable[[Case], bool]) -> list[int]:
    """A line that was dropped is no traffic."""
    return [at for at in takewhile(lambda at: is_done(rows[at]), order) if not rows[at].deleted]


class Share(NamedTuple):
    rate: float
    low: float
    high: float

    @classmethod
    def of(cls, hits: int, count: int) -> "Share":
        """With Clopper and Pearson's interval, which holds its 95% for the few labels that there are."""
        low = float(betaincinv(hits, count - hits + 1, 0.025)) if hits else 0.0
        return cls(
            hits / count, low, float(betaincinv(hits + 1, count - hits, 0.975)) if hits < count else 1.0
        )


class Estimate(NamedTuple):
    labels: int
    right: Share
    out_of_scope: Share

    @classmethod
    def of(cls, rows: Sequence[Case], order: Iterable[int], judge: Judge) -> "Estimate | None":
        if not (drawn := labelled_so_far(rows, order, is_labelled)):
            return None
        times = Counter(drawn).items()
        right = sum(count for at, count in times if judge.is_right(rows[at], ANSWER))
        outside = sum(count for at, count in times if judge.is_rejection(rows[at].intent))
        return cls(len(times), Share.of(right, len(drawn)), Share.of(outside, len(drawn)))


class Comparison(NamedTuple):
    """Of the draft's own engine with the other. It holds however often it is looked at."""

    wins: int
    losses: int
    draws: int
    differing: float
    """The share of all traffic on which the two differ."""

    @classmethod
    def of(cls, rows: Sequence[Case], order: Iterable[int], judge: Judge, differing: float) -> "Comparison":
        leads = Counter[int]()
        for at, count in Counter(labelled_so_far(rows, order, is_checked)).items():
            leads[judge.is_right(rows[at], ANSWER) - judge.is_right(rows[at], AGAINST)] += count
        return cls(leads[1], leads[-1], leads[0], differing)

    @property
    def winner(self) -> str | None:
        """`ANSWER` or `AGAINST`, once chance is ruled out."""
        if _surprise(self.wins, self.losses, 0.5) < -math.log(_RISK_OF_VERDICT):
            return None
        return ANSWER if self.wins > self.losses else AGAINST

    @property
    def lead(self) -> Share:
        """As a share of all traffic."""
        decisive = self.wins + self.losses
        shares = _always_valid(decisive, self.draws, _RISK_OF_SHARE)
        wins = _always_valid(self.wins, self.losses, _RISK_OF_VERDICT)
        ends = [self.differing * share * (2 * won - 1) for share in shares for won in wins]
        return Share(
            self.differing * (self.wins - self.losses) / (decisive + self.draws or 1), min(ends), max(ends)
        )


def _surprise(hits: int, misses: int, share: float | np.ndarray) -> np.ndarray:
    """How much likelier, in logarithms, the counts are under a blend of all shares than under this one.

    Under the true share, that ratio ever reaches 1 / risk with a chance of at most the risk (Ville).
    """
    blend = betaln(_PRIOR + hits, _PRIOR + misses) - betaln(_PRIOR, _PRIOR)
    return np.asarray(blend - xlogy(hits, share) - xlog1py(misses, -share))


def _always_valid(hits: int, misses: int, risk: float) -> Interval:
    kept = _SHARES[_surprise(hits, misses, _SHARES) < -math.log(risk)]
    return (float(kept[0]), float(kept[-1])) if len(kept) else (hits / (hits + misses),) * 2
