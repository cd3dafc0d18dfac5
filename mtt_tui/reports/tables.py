"""Triage's views as plain rows, for `mtt report --by`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtt_tui.model.cases import Json
from mtt_tui.reports.case_text import outcome
from mtt_tui.reports.headline import rate_names
from mtt_tui.reports.overview import Findings, cause_json, lines_of
from mtt_tui.triage import breakdown
from mtt_tui.triage.confidence import at_threshold, confidence_bins
from mtt_tui.triage.coverage import coverage
from mtt_tui.triage.speech import word_errors_by_frequency

Row = dict[str, Json]


class Column(NamedTuple):
    key: str
    heading: str


@dataclass(frozen=True, slots=True)
class View:
    rows: list[Row]
    """A float is a rate. Rows may have more keys than there are columns."""
    columns: Sequence[Column]
    if_empty: str


def _columns(*keys: str, **headed: str) -> list[Column]:
    return [*(Column(key, key) for key in keys), *(Column(*pair) for pair in headed.items())]


def _fields(found: Findings, record: object, keys: Iterable[str], positions: Sequence[int]) -> Row:
    return {**{key: getattr(record, key) for key in keys}, "lines": lines_of(found.run, positions)}


def _breakdown(found: Findings, rows: list[breakdown.Row], columns: list[Column], if_empty: str) -> View:
    keys = [column.key for column in columns]
    worst_first = sorted(rows, key=lambda row: -row.failed)
    return View([_fields(found, row, keys, row.positions) for row in worst_first], columns, if_empty)


_LABEL_COLUMNS = _columns("name", "support", "precision", "recall", f1="F1", cases="cases", failed="failed")


def _intents(found: Findings) -> View:
    return _breakdown(found, breakdown.by_intent(found.run), _LABEL_COLUMNS, "No intent was scored.")


def _entities(found: Findings) -> View:
    return _breakdown(found, breakdown.by_entity(found.run), _LABEL_COLUMNS, "No entity was scored.")


def _actions(found: Findings) -> View:
    return _breakdown(found, breakdown.by_action(found.run), _LABEL_COLUMNS, "No action was scored.")


def _coverage(found: Findings) -> View:
    reached = coverage(found.run)
    kinds = {"intent": reached.intents, "action": reached.actions} if reached else {}
    rows: list[Row] = [
        {"kind": kind, "name": name, "stories": len(positions), "lines": lines_of(found.run, positions)}
        for kind, names in kinds.items()
        for name, positions in names.items()
    ]
    rows.sort(key=lambda row: row["stories"])
    return View(rows, _columns("kind", "name", "stories"), "Coverage needs a run of stories, and a domain.")


def _speakers(found: Findings) -> View:
    row_keys = {"intent.accuracy": "intent_accuracy", "entities.f1": "f1"}
    rates = {row_keys.get(key, key): name for key, name in rate_names(found.overview).items()}
    columns = _columns("name", "cases", "failed", **rates)
    return _breakdown(found, breakdown.by_speaker(found.run), columns, "The truth file names no speaker.")


def _confusions(found: Findings) -> View:
    keys = ("expected", "got", "count", "share")
    kinds = {
        "action": breakdown.action_confusions(found.run),
        "intent": breakdown.confusions(found.run),
        "entity": breakdown.entity_confusions(found.run),
    }
    rows = [{"kind": k, **_fields(found, cell, keys, cell.positions)} for k in kinds for cell in kinds[k]]
    return View(rows, _columns("kind", *keys), "Nothing was taken for anything else.")


def _confidence(found: Findings) -> View:
    if found.run.rules.mode.uses_bot:
        return View([], [], "Confidence bands do not apply to stories.")
    bins = confidence_bins(found.run)
    rows = []
    for band in bins if any(band.right or band.wrong for band in bins) else ():
        effect = at_threshold(found.run, band.low)
        rows.append(
            {
                "band": f"{band.low:.1f}-{band.high:.1f}",
                "threshold": band.low,
                "right": len(band.right),
                "wrong": len(band.wrong),
                "coverage": effect.coverage,
                "precision": effect.precision,
                "lines": lines_of(found.run, sorted(band.right + band.wrong)),
            }
        )
    columns = _columns(
        band="confidence",
        right="right",
        wrong="wrong",
        coverage="accepted from here up",
        precision="of those, right",
    )
    return View(rows, columns, "No scored intent has a confidence.")


def _words(found: Findings) -> View:
    keys = ["said", "heard", "count", *(["mattered"] if found.run.record.spec.mode.uses_nlu else [])]
    rows = [_fields(found, error, keys, error.positions) for error in word_errors_by_frequency(found.run)]
    uses_asr = found.run.record.spec.mode.uses_asr
    return View(rows, _columns(*keys), "No word was misheard." if uses_asr else "This run used no ASR.")


def _causes(found: Findings) -> View:
    rows = [cause_json(found.run, cause) for cause in found.causes]
    columns = _columns(count="cases", fixes="would pass", sentence="cause")
    return View(rows, columns, "No case failed.")


def _suspects(found: Findings) -> View:
    if found.run.rules.mode.uses_bot:
        return View([], [], "Suspect labels are not looked for in stories.")
    cases = found.run.cases
    rows = [
        {"line": cases[p].line, "transcription": cases[p].text, "kind": each.kind, "reason": each.reason}
        for p, suspicions in found.suspects.items()
        for each in suspicions
    ]
    return View(rows, _columns("line", "transcription", "reason"), "No row of the truth looks wrong.")


def case_rows(found: Findings, positions: Iterable[int]) -> list[Row]:
    run = found.run
    return [
        {
            "line": run.cases[position].line,
            "transcription": run.cases[position].text,
            "status": verdict.status.value if (verdict := run.verdicts[position]) else None,
            "outcome": outcome(run, position),
            "known": position in run.known,
        }
        for position in positions
    ]


VIEWS: dict[str, Callable[[Findings], View]] = {
    "intent": _intents,
    "entity": _entities,
    "action": _actions,
    "coverage": _coverage,
    "speaker": _speakers,
    "confusion": _confusions,
    "confidence": _confidence,
    "words": _words,
    "cause": _causes,
    "suspect": _suspects,
}
