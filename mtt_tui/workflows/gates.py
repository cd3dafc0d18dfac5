"""Gates: the conditions that decide the exit status in CI. They are read and checked before a run starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from mtt_tui.config.options import OPTIONS, RunOptions
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.summary import Overview
from mtt_tui.reports.diff import diff_runs, outcome, pair_cases
from mtt_tui.reports.metrics import METRICS, Metrics, Unit
from mtt_tui.reports.overview import lines_of
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.history import find_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.values import flattened
from mtt_tui.text.display import counted, shown_path

Side = Literal["under", "over"]
_SUFFIXES = {Unit.SECONDS: ("ms", "s"), Unit.AMOUNT: ()}
_OF_RUNS = ("baseline", "fail_if_worse")


@dataclass(frozen=True, slots=True)
class Threshold:
    side: Side
    metric: str
    limit: float
    unit: Unit

    @classmethod
    def parse(cls, side: Side, text: str, metrics: Metrics) -> "Threshold":
        flag = f"--fail-{side} {text}"
        metric, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"{flag}: write it as METRIC=VALUE, such as pass_rate=0.9.")
        if metric not in metrics:
            raise InputError(f"{flag}: there is no such metric. {_suggestion(metric, metrics)}")
        return cls(side, metric, _limit(value, metrics[metric], flag), metrics[metric])

    def result(self, figures: dict[str, Json]) -> dict[str, Json]:
        value = figures.get(self.metric)
        if value is None:
            passed, sentence = False, f"{self.metric} has no value in this run."
        else:
            beyond = value < self.limit if self.side == "under" else value > self.limit
            # A mean of rates may miss the limit that it equals by a rounding error.
            passed = not beyond or math.isclose(value, self.limit, rel_tol=1e-12)
            relation = f"not {self.side}" if passed else self.side
            sentence = f"{self.metric} is {self._shown(value)}, {relation} {self._shown(self.limit, 10)}."
        gate = {"gate": f"fail_{self.side}", "metric": self.metric, "limit": self.limit, "value": value}
        return {**gate, "passed": passed, "sentence": sentence}

    def _shown(self, value: float, places: int = 1) -> str:
        if self.unit in (Unit.COUNT, Unit.AMOUNT, Unit.SECONDS):
            return f"{value:,.10g}" + (" s" if self.unit is Unit.SECONDS else "")
        # Rounding must not carry a value onto the limit, or past it.
        while places < 10 and 0 < abs(value - self.limit) * 100 < 10**-places:
            places += 1
        return f"{round(value * 100, places):.12g}%"


@dataclass(frozen=True, slots=True)
class Baseline:
    run: ScoredRun
    gate: str = "baseline"
    """The option that names it. `fail_if_worse` bears a loss that could be chance."""

    def require_comparable(self, cases: Sequence[Case], folder: Path | None) -> None:
        """Refuse a baseline against which nothing could regress."""
        flag = OPTIONS[self.gate].flags[0]
        if folder and folder.samefile(self.run.folder):
            raise InputError(f"{flag} names this same run. Name another, such as `previous`.", folder)
        if all(outcome(self.run, old) is None for old, _ in pair_cases(self.run.cases, cases)):
            raise InputError(
                "The baseline has an answer for none of these cases, which pair by text, clip and speaker."
                f" Give {flag} a finished run of the same truth file.",
                self.run.folder,
            )

    def result(self, run: ScoredRun) -> dict[str, Json]:
        diff = diff_runs(self.run, run)
        regressed = [new for _, new in diff.regressed if new not in run.known]
        lines = lines_of(run, regressed)
        known = len(diff.regressed) - len(lines)
        sentence = f"{len(lines):,} of {counted(diff.compared, 'case')} regressed"
        sentence += f" since {shown_path(self.run.folder)}"
        sentence += f", besides {known:,} marked as known." if known else "."
        passed = not lines
        if self.gate == "fail_if_worse":
            passed, sentence = (
                not diff.is_worse,
                f"Since {shown_path(self.run.folder)}: {diff.verdict_sentence}",
            )
        return {
            "gate": self.gate,
            "baseline": str(self.run.folder),
            "compared": diff.compared,
            "fixed": len(diff.fixed),
            "regressed": len(lines),
            "known": known,
            "lines": lines,
            "files": [run.file_of(position) for position in regressed],
            "caveats": diff.caveats,
            "verdict": diff.verdict_sentence,
            "p_value": diff.untouched.p_value,
            "passed": bool(diff.compared) and passed,
            "sentence": sentence if diff.compared else diff.verdict_sentence,
        }


@dataclass(frozen=True, slots=True)
class Gates:
    thresholds: tuple[Threshold, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    lost_baselines: tuple[str, ...] = ()

    @classmethod
    def read(cls, options: RunOptions, metrics: Metrics = METRICS) -> "Gates":
        """Call it before the new run exists, so that `latest` cannot mean that run."""
        sides: dict[Side, tuple[str, ...] | None] = {"under": options.fail_under, "over": options.fail_over}
        return cls(
            tuple(Threshold.parse(side, text, metrics) for side in sides for text in sides[side] or ()),
            tuple(
                Baseline(ScoredRun.load(find_run(name)), gate)
                for gate in _OF_RUNS
                for name in getattr(options, gate) or ()
            ),
        )

    @classmethod
    def stored(cls, options: RunOptions) -> "Gates":
        """A run's own gates. A baseline that is gone fails its gate, but the run can still be finished."""
        named = {gate: getattr(options, gate) or () for gate in _OF_RUNS}
        lost = tuple(
            folder for folders in named.values() for folder in folders if not holds_run(Path(folder))
        )
        kept: dict[str, Json] = {gate: tuple(f for f in named[gate] if f not in lost) for gate in named}
        return replace(cls.read(replace(options, **kept)), lost_baselines=lost)

    @property
    def baseline_folders(self) -> tuple[str, ...] | None:
        return self.folders_of("baseline")

    def folders_of(self, gate: str) -> tuple[str, ...] | None:
        return tuple(str(each.run.folder) for each in self.baselines if each.gate == gate) or None

    def require_comparable(self, cases: Sequence[Case], folder: Path | None = None) -> None:
        for baseline in self.baselines:
            baseline.require_comparable(cases, folder)

    def results(self, run: ScoredRun, overview: Overview) -> list[Json]:
        figures = flattened(overview)
        gates = (
            *(threshold.result(figures) for threshold in self.thresholds),
            *(baseline.result(run) for baseline in self.baselines),
            *map(_lost_baseline, self.lost_baselines),
        )
        return [
            gate | {"passed": False, "sentence": f"{doubt} {gate['sentence']}"}
            if gate["passed"] and (doubt := _doubt(gate, overview))
            else gate
            for gate in gates
        ]


def _doubt(gate: dict[str, Json], overview: Overview) -> str | None:
    """Why a gate that is met still shows nothing. Words are scored even where no row has a label."""
    if overview["model_changes"]:
        return "The model changed during the run, so this does not count:"
    if overview["training_stands_in"] and overview["not_run"]:
        return f"{overview['not_run'][0]['file']} was not run, so the training stories do not count:"
    counts, of_words = overview["outcomes"], "word_error_rate" in gate.get("metric", "")
    return (
        None
        if counts["passed"] or counts["failed"] or of_words
        else "No case was scored, so this does not count:"
    )


def _lost_baseline(folder: str) -> dict[str, Json]:
    sentence = (
        f"The baseline {shown_path(Path(folder))} is gone, so nothing was compared."
        " Name another with `mtt report --baseline RUN`."
    )
    return {"gate": "baseline", "baseline": folder, "compared": 0, "passed": False, "sentence": sentence}


def exit_status(overview: Overview) -> int:
    """The first that applies: bad input, no answer, then a failed gate or, with no gates, a failed case."""
    if overview["skipped_rows"]:
        return 2
    if overview["transactions"]["server_failed"] or overview["asr_errors"] or overview["not_asked"]:
        return 3
    if gates := overview["gates"]:
        return 0 if all(gate["passed"] for gate in gates) else 1
    return 0 if overview["pass_rate"] == 1 else 1


def _limit(text: str, unit: Unit, flag: str) -> float:
    suffix = next((each for each in _SUFFIXES.get(unit, ("%",)) if text.endswith(each)), "")
    try:
        number = Decimal(text.removesuffix(suffix))
    except InvalidOperation:
        number = Decimal("nan")
    if not number.is_finite() or number < 0 or math.isinf(float(number)):
        example = {Unit.SECONDS: "1.5s or 300ms", Unit.AMOUNT: "2.5"}.get(unit, "0.9 or 90%")
        raise InputError(f"{flag}: the value must be a number from 0 up, such as {example}.")
    if unit in _SUFFIXES:
        return float(number / 1000 if suffix == "ms" else number)
    if unit is Unit.COUNT:
        if text.endswith("%") or number != number.to_integral_value():
            raise InputError(f"{flag}: this metric is a count. Give a whole number.")
        return int(number)
    if text.endswith("%"):
        if number > 100 and unit is Unit.SHARE:
            raise InputError(f"{flag}: this rate cannot pass 100%. Give a lower value.")
        return float(number / 100)
    # An error rate can pass 1, but from 2 up a percentage was surely meant.
    if number >= 2:
        hint = f"{text}% or {number / 100}" if number <= 100 else "0.9 or 90%"
        raise InputError(f"{flag}: a rate runs from 0 to 1. Write it as {hint}.")
    return float(number)


def _suggestion(metric: str, metrics: Metrics) -> str:
    wanted = metric.lower().replace("wer", "word_error_rate").replace("cer", "word_error_rate")
    near = [name for name in metrics if wanted in name.split(".")] or get_close_matches(wanted, metrics)
    if near:
        return f"Did you mean {' or '.join(sorted(near, key=len)[:3])}?"
    return "Use a dotted key of overview.json, such as pass_rate, intent.accuracy or entities.f1."
