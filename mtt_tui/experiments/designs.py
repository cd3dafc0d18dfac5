"""Which cases each cell of an NLU experiment trains and tests on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mtt_tui.experiments import sampling
from mtt_tui.experiments.manifest import Cell
from mtt_tui.experiments.sampling import Positions
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted

# As in Rasa.
COMPARISON_TRAINING_FRACTION = 0.8
COMPARISON_LEAST_EXAMPLES = 5
MOST_NAMED = 10


@dataclass(frozen=True, slots=True)
class Round:
    test: Positions
    training: Mapping[int, Positions]
    """By the percentage left out."""


@dataclass(frozen=True, slots=True)
class Design:
    rounds: tuple[Round, ...]
    cells: tuple[Cell, ...]
    left_out: dict[str, int]
    least: int
    """The examples that an intent needs to take part."""

    @property
    def notes(self) -> list[str]:
        if not self.left_out:
            return []
        names = [f"{intent} ({count})" for intent, count in self.left_out.items()]
        more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        return [
            f"Left out {counted(len(names), 'intent')} with fewer than {self.least} different examples:"
            f" {', '.join(names[:MOST_NAMED])}{more}."
        ]


def cross_validation(cases: Sequence[Case], config: str, count: int, seed: int, language: str) -> Design:
    folds = sampling.folds(cases, count, seed, language)
    used = {position for test in folds.test for position in test}
    rounds = tuple(Round(test, {0: tuple(sorted(used.difference(test)))}) for test in folds.test)
    cells = tuple(
        Cell(f"fold-{number}", f"fold {number}", config, number, 0, len(each.training[0]))
        for number, each in enumerate(rounds, 1)
    )
    return Design(rounds, cells, folds.left_out, count)


def comparison(
    cases: Sequence[Case],
    configs: Sequence[str],
    runs: int,
    percentages: Sequence[int],
    seed: int,
    language: str,
) -> Design:
    if runs < 1 or not percentages:
        raise InputError("A comparison needs at least one run and one percentage.")
    kept, left_out = sampling.without_rare(cases, COMPARISON_LEAST_EXAMPLES, language)
    rounds = tuple(_round(cases, kept, percentages, run_seed(seed, run), language) for run in range(runs))
    sizes = [{percentage: len(part) for percentage, part in each.training.items()} for each in rounds]
    return Design(rounds, comparison_cells(configs, sizes), left_out, COMPARISON_LEAST_EXAMPLES)


def run_seed(seed: int, run: int) -> int:
    """Neighbouring seeds must not share their runs."""
    return seed << 20 | run


def comparison_cells(configs: Sequence[str], sizes: Sequence[Mapping[int, int]]) -> tuple[Cell, ...]:
    """`sizes` has, for each run, the amount of training data by the percentage left out."""
    return tuple(
        Cell(
            # The number keeps apart the configs whose names differ only in case or punctuation.
            name=f"run-{run}-without-{percentage}-config-{number}-{_plain(config)}",
            label=f"{config}, run {run}, {percentage}% left out",
            config=config,
            round=run,
            percentage=percentage,
            train_size=size,
        )
        for run, by_percentage in enumerate(sizes, 1)
        for percentage, size in by_percentage.items()
        for number, config in enumerate(configs, 1)
    )


def _round(
    cases: Sequence[Case], kept: Positions, percentages: Sequence[int], seed: int, language: str
) -> Round:
    sides = sampling.split(
        [cases[position] for position in kept], COMPARISON_TRAINING_FRACTION, seed, language
    )
    training, test = (_picked(kept, side) for side in sides)
    whole = [cases[position] for position in training]
    return Round(test, {each: _picked(training, sampling.reduced(whole, each, seed)) for each in percentages})


def _picked(positions: Positions, chosen: Positions) -> Positions:
    return tuple(positions[index] for index in chosen)


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name)[:40]
