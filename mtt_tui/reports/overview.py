"""`overview.json`: a run's totals, and what triage found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtt_tui.diagnosis.breakdown import coverage
from mtt_tui.diagnosis.causes import Diagnosis, diagnose
from mtt_tui.diagnosis.intervals import intervals_json
from mtt_tui.diagnosis.root_causes.explanation import Explanation
from mtt_tui.diagnosis.root_causes.finding import stored
from mtt_tui.diagnosis.root_causes.robustness import robustness_json
from mtt_tui.diagnosis.speech import on_perfect_text, vocabulary_json
from mtt_tui.diagnosis.suspects.find import find_suspects
from mtt_tui.diagnosis.suspects.suspicion import Suspicion
from mtt_tui.diagnosis.symptoms.wording import Cause
from mtt_tui.diagnosis.unseen import value_overlap
from mtt_tui.model.annotations import Json
from mtt_tui.model.summary import Overview
from mtt_tui.reports.rasa.of_run import view_of_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rasa_view import RasaView
from mtt_tui.scoring.tally import rate

MOST_CAUSES = 20

GateCheck = Callable[[ScoredRun, Overview], list[Json]]


@dataclass(frozen=True, slots=True)
class Findings:
    """A run's analysis, made once for the summary and all the reports."""

    run: ScoredRun
    overview: Overview
    diagnosis: Diagnosis
    suspects: Mapping[int, Sequence[Suspicion]]
    rasa: RasaView | None = None
    rasa_folder: Path | None = None
    """Where Rasa's files were written from these findings."""
    audio_megabytes: float | None = None
    """The room for clips in the page, where the run itself asked for another or for none."""


def findings(run: ScoredRun, gates: GateCheck | None = None, *, analyse: bool = True) -> Findings:
    """Without `analyse`, the slow search for causes and suspects is left out, and their keys are `null`."""
    suspects = find_suspects(run) if analyse else {}
    diagnosis = diagnose(run, suspects) if analyse else Diagnosis(Explanation([], (), (), 0), [], {})
    is_explained = analyse and stored(run, "explanation")
    rasa = view_of_run(run) if run.record.options.rasa_view and run.rules.mode.uses_nlu else None
    overview: Overview = {
        **run.summary(),  # type: ignore[typeddict-item]  # mypy asks for the optional key too.
        "intervals": intervals_json(run),
        "perfect_text": on_perfect_text(run),
        "vocabulary": vocabulary_json(run),
        "value_overlap": value_overlap(run),
        "coverage": _coverage_json(run),
        "causes": [cause_json(run, cause) for cause in diagnosis.causes[:MOST_CAUSES]] if analyse else None,
        "suspects": {"count": len(suspects), "lines": lines_of(run, sorted(suspects))} if analyse else None,
        "explanation": diagnosis.explanation.as_json(run) if is_explained else None,
        "robustness": robustness_json(data) if (data := stored(run, "robustness")) else None,
        "after_fix": run.store.load("after_fix"),
        "gates": [],
    }
    if rasa:
        overview["rasa"] = rasa.summary()
    if gates:
        overview["gates"] = gates(run, overview)
    return Findings(run, overview, diagnosis, suspects, rasa)


def _coverage_json(run: ScoredRun) -> dict[str, Json] | None:
    reached = coverage(run)
    if reached is None:
        return None
    kinds = {
        "intents": (len(reached.intents), reached.untested_intents),
        "actions": (len(reached.actions), reached.untested_actions),
    }
    return {
        kind: {"count": count, "rate": rate(count - len(untested), count), "untested": untested}
        for kind, (count, untested) in kinds.items()
    }


def cause_json(run: ScoredRun, cause: Cause) -> dict[str, Json]:
    return {
        "kind": cause.kind,
        "sentence": cause.sentence,
        "evidence": cause.evidence,
        "count": len(cause.positions),
        "fixes": cause.fixes,
        "advice": cause.advice,
        "details": list(cause.details),
        "lines": lines_of(run, cause.positions),
    }


def lines_of(run: ScoredRun, positions: Sequence[int]) -> list[int]:
    cases = run.cases
    return [cases[position].line for position in positions]
