"""What a run's answers took: time, tokens and money."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from mtt_tui.model.answers import Answers, Replay, Usage
from mtt_tui.model.cases import Json
from mtt_tui.runs.spending import Spent

_QUANTILES = {"median": 0.5, "p95": 0.95}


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
        if (part := step.nlu or step.choice) and part.usage:
            yield "nlu", part.usage


def _spread(counts: Counter[float]) -> dict[str, Json]:
    """By nearest rank, so each figure is the time of a real request."""
    times, count = sorted(+counts), counts.total()
    ranks = list(zip(times, accumulate(counts[seconds] for seconds in times), strict=True))
    return {
        name: next((seconds for seconds, rank in ranks if rank >= math.ceil(share * count - 1e-9)), None)
        for name, share in _QUANTILES.items()
    } | {"count": count}
