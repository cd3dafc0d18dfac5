"""`results.tsv`, the answers as given, and `results.nuanscored.tsv`, the same with their verdicts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from mtt_tui.formats.table.annotation import by_label, format_annotation
from mtt_tui.formats.table.delimited import SPLITS_INTO_FORMULA, guarded, quote
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Entity, NoAnswer, Prediction, StepAnswer, Transcript
from mtt_tui.model.cases import ACCEPTABLE, Case
from mtt_tui.model.stories import Step, UserTurn
from mtt_tui.model.verdicts import StepVerdict, Verdict
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.transcript import scored_steps
from mtt_tui.runs.clips import made_speech
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.explain import mismatch_summary, step_summary
from mtt_tui.scoring.values import found_value
from mtt_tui.text.display import visible

_ANSWER_COLUMNS = (
    "line speaker codedWvnm transcription heard asr_confidence"
    " predicted_intent nlu_confidence predicted_entities error"
)
_VERDICT_COLUMNS = (
    "intent annotation status mismatch scored_intent intent_correct entity_errors"
    " words word_errors asr_fallback blame known suspect outcome"
)
_STEP_COLUMNS = "line story turn step_line text predicted confidence policy predicted_entities error"
_STEP_VERDICT_COLUMNS = "kind expected annotation step_correct mismatch status known outcome"
# Without it, Excel takes UTF-8 for the local code page.
_BYTE_ORDER_MARK = "\ufeff"
_encode = json.JSONEncoder(ensure_ascii=False).encode


def results_tsv(run: ScoredRun) -> Iterator[str]:
    if run.record.spec.mode.uses_bot:
        yield from _story_rows(run, _STEP_COLUMNS.split())
        return
    last = _last_columns(run)
    yield _BYTE_ORDER_MARK + _row([*_ANSWER_COLUMNS.split(), *last, "intent", "annotation"])
    for position, (case, verdict) in enumerate(zip(run.cases, run.verdicts, strict=True)):
        if verdict:
            truth = (case.intent, format_annotation(case.entities))
            yield _row([*_answer_cells(run, position), *_last_cells(run, position, last), *truth])


def scored_tsv(findings: Findings) -> Iterator[str]:
    run = findings.run
    if run.record.spec.mode.uses_bot:
        yield from _story_rows(run, [*_STEP_COLUMNS.split(), *_STEP_VERDICT_COLUMNS.split()])
        return
    last = _last_columns(run)
    columns = [*_ANSWER_COLUMNS.split(), *_VERDICT_COLUMNS.split(), *last]
    yield _BYTE_ORDER_MARK + _row(columns)
    for position, verdict in enumerate(run.verdicts):
        if verdict:
            cells = _answer_cells(run, position) + _verdict_cells(findings, position, verdict)
            yield _row(cells + _last_cells(run, position, last))


@lru_cache(maxsize=1 << 12)
def text_cell(text: str) -> str:
    """Text that a spreadsheet shows in one cell and never runs. Tabs and line breaks become ␉ and ␊."""
    text = guarded(visible(text))
    return quote(text) if text.lstrip().startswith('"') or SPLITS_INTO_FORMULA.search(text) else text


def _row(cells: Iterable[Json]) -> str:
    written = [
        text_cell(cell) if type(cell) is str else "" if cell is None else str(cell).lower() for cell in cells
    ]
    return "\t".join(written) + "\n"


def _story_rows(run: ScoredRun, columns: list[str]) -> Iterator[str]:
    """A row for each scored step, or one for a story that has none."""
    columns = [*columns, *_last_columns(run)]
    yield _BYTE_ORDER_MARK + _row(columns)
    for position, verdict in enumerate(run.verdicts):
        if verdict:
            case = run.cases[position]
            known = (run.known[position] or "yes") if position in run.known else None
            story = {"line": case.line, "story": case.text, "error": verdict.error}
            story |= {"status": verdict.status.value, "known": known}
            story |= {"outcome": verdict.outcome.value, "file": case.source}
            for step in [_step_cells(*each) for each in scored_steps(run, position)] or [{}]:
                yield _row(map((story | step).get, columns))


def _step_cells(step: Step, answer: StepAnswer, verdict: StepVerdict) -> dict[str, Json]:
    cells: dict[str, Json] = {
        "turn": verdict.turn,
        "step_line": step.line,
        "predicted": verdict.got,
        "kind": verdict.kind,
        "expected": verdict.expected,
        "step_correct": verdict.right,
        "mismatch": step_summary(verdict),
    }
    if answer.choice:
        cells |= {"confidence": answer.choice.confidence, "policy": answer.choice.policy}
    elif answer.nlu and isinstance(step, UserTurn):
        cells |= {"text": step.text, "annotation": format_annotation(step.entities)}
        cells |= {"confidence": answer.nlu.confidence, "predicted_entities": _entities(answer.nlu.entities)}
    return cells


def _last_columns(run: ScoredRun) -> list[str]:
    """Those that only some runs need."""
    places = ["fold"] if any(run.parts) else []
    if any(case.source for case in run.cases):
        places.append("file")
    if made_speech(run.record.spec):
        places.append("speech")
    return places + ([ACCEPTABLE] if any(case.also_right for case in run.cases) else [])


def _last_cells(run: ScoredRun, position: int, columns: list[str]) -> list[Json]:
    if not columns:
        return []
    case, speech = run.cases[position], made_speech(run.record.spec)
    cells = {"fold": run.parts[position], "file": case.source, "speech": speech}
    return ["|".join(case.also_right) if name == ACCEPTABLE else cells[name] for name in columns]


def _answer_cells(run: ScoredRun, position: int) -> list[Json]:
    case, asr, nlu = run.cases[position], run.answers[position].asr, run.answers[position].nlu
    heard = (asr.text, asr.confidence) if isinstance(asr, Transcript) else (None,) * 2
    understood = (
        (nlu.intent, nlu.confidence, _entities(nlu.entities, case))
        if isinstance(nlu, Prediction)
        else (None,) * 3
    )
    is_missing = isinstance(asr, NoAnswer) or isinstance(nlu, NoAnswer)
    error = (
        "; ".join([each.reason for each in (asr, nlu) if isinstance(each, NoAnswer)]) if is_missing else ""
    )
    if not error and run.is_unasked(position):
        error = "not asked"
    return [case.line, case.speaker, case.audio, case.text, *heard, *understood, error]


def _entities(entities: Sequence[Entity], case: Case | None = None) -> str:
    """In the form of a truth file's annotation. Words that the row compares are kept beside the value."""
    if not entities:
        return "{}"
    has_words = case and any(each.literal or each.formatted_literal for each in case.entities or ())
    return _encode(by_label((e.label, _with_words(e) if has_words else found_value(e)) for e in entities))


def _with_words(entity: Entity) -> Json:
    if found_value(entity) == entity.literal and not (entity.value or entity.formatted_literal):
        return {"literal": entity.literal}
    facets = {
        "literal": entity.literal,
        "canonical": entity.value,
        "formattedLiteral": entity.formatted_literal,
    }
    return {name: value for name, value in facets.items() if value not in (None, "")} or ""


def _verdict_cells(findings: Findings, position: int, verdict: Verdict) -> list[Json]:
    case, known = findings.run.cases[position], findings.run.known
    return [
        case.intent,
        format_annotation(case.entities),
        verdict.status,
        mismatch_summary(case, verdict),
        verdict.intent,
        verdict.intent_right,
        sum([entity.kind.is_error for entity in verdict.entities]),
        verdict.words and verdict.words.length,
        verdict.words and verdict.words.total,
        verdict.asr_fallback,
        verdict.blame,
        (known[position] or "yes") if position in known else None,
        "; ".join([suspicion.reason for suspicion in findings.suspects.get(position, ())]),
        verdict.outcome,
    ]
