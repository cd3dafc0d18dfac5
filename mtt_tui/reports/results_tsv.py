"""`results.tsv`, the answers as given, and `results.nuanscored.tsv`, the same with their verdicts."""

import json
import re
from collections.abc import Iterable, Iterator

from mtt_tui.formats.annotation import format_annotation
from mtt_tui.formats.delimited import quote
from mtt_tui.model.answers import Entity, NoAnswer, Prediction, Transcript
from mtt_tui.model.cases import Json
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.overview import Findings
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.explain import mismatch_summary
from mtt_tui.scoring.values import found_value
from mtt_tui.text.display import visible

_ANSWER_COLUMNS = (
    "line speaker codedWvnm transcription heard asr_confidence"
    " predicted_intent nlu_confidence predicted_entities error"
)
_VERDICT_COLUMNS = (
    "intent annotation status mismatch scored_intent intent_correct entity_errors"
    " words word_errors asr_fallback blame known suspect"
)
# Without it, Excel takes UTF-8 for the local code page.
_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_START = r"[\s\u200b\ufeff]*[-=+@－＝＋＠]"
_FORMULA = re.compile(_FORMULA_START)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
# An import dialogue may split at commas and semicolons as well, but not inside quotes.
_NEEDS_QUOTES = re.compile(rf'^\s*"|[,;]"?{_FORMULA_START}')
_encode = json.JSONEncoder(ensure_ascii=False).encode


def results_tsv(run: ScoredRun) -> Iterator[str]:
    yield _BYTE_ORDER_MARK + _row(_ANSWER_COLUMNS.split() + _fold_column(run))
    for position, verdict in enumerate(run.verdicts):
        if verdict:
            yield _row(_answer_cells(run, position) + _fold_cell(run, position))


def scored_tsv(findings: Findings) -> Iterator[str]:
    run = findings.run
    yield _BYTE_ORDER_MARK + _row([*_ANSWER_COLUMNS.split(), *_VERDICT_COLUMNS.split(), *_fold_column(run)])
    for position, verdict in enumerate(run.verdicts):
        if verdict:
            cells = _answer_cells(run, position) + _verdict_cells(findings, position, verdict)
            yield _row(cells + _fold_cell(run, position))


def text_cell(text: str) -> str:
    """Text that a spreadsheet shows in one cell and never runs. Tabs and line breaks become ␉ and ␊."""
    text = visible(text)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    return quote(text) if _NEEDS_QUOTES.search(text) else text


def _row(cells: Iterable[Json]) -> str:
    written = [
        "" if cell is None else text_cell(cell) if isinstance(cell, str) else str(cell).lower()
        for cell in cells
    ]
    return "\t".join(written) + "\n"


def _fold_column(run: ScoredRun) -> list[str]:
    return ["fold"] if any(run.parts) else []


def _fold_cell(run: ScoredRun, position: int) -> list[Json]:
    return [run.parts[position]] if run.parts[position] else []


def _answer_cells(run: ScoredRun, position: int) -> list[Json]:
    case, asr, nlu = run.cases[position], run.answers[position].asr, run.answers[position].nlu
    heard = (asr.text, asr.confidence) if isinstance(asr, Transcript) else (None,) * 2
    understood = (
        (nlu.intent, nlu.confidence, _entities(nlu.entities)) if isinstance(nlu, Prediction) else (None,) * 3
    )
    error = "; ".join([answer.reason for answer in (asr, nlu) if isinstance(answer, NoAnswer)])
    if not error and run.is_unasked(position):
        error = "not asked"
    return [case.line, case.speaker, case.audio, case.text, *heard, *understood, error]


def _entities(entities: Iterable[Entity]) -> str:
    """In the form of a truth file's annotation."""
    mentions: dict[str, list[Json]] = {}
    for entity in entities:
        mentions.setdefault(entity.label, []).append(found_value(entity))
    return _encode(
        {name: got if len(got) > 1 or isinstance(got[0], list) else got[0] for name, got in mentions.items()}
    )


def _verdict_cells(findings: Findings, position: int, verdict: Verdict) -> list[Json]:
    case, known = findings.run.cases[position], findings.run.known
    return [
        case.intent,
        format_annotation(case.entities),
        verdict.status.value,
        mismatch_summary(case, verdict),
        verdict.intent,
        verdict.intent_right,
        sum(entity.kind.is_error for entity in verdict.entities),
        verdict.words and verdict.words.length,
        verdict.words and verdict.words.total,
        verdict.asr_fallback,
        verdict.blame,
        (known[position] or "yes") if position in known else None,
        "; ".join([suspicion.reason for suspicion in findings.suspects.get(position, ())]),
    ]
