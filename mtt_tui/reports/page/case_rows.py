"""The cases as compact JSON, which `report.js` filters and draws a page at a time."""

import base64
import json
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from mtt_tui.diagnosis.query import is_failure
from mtt_tui.diagnosis.root_causes.explanation import probe_facts
from mtt_tui.formats.audio.wav import mp3_bytes
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Outcome
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.case_text import heard_and_decided, outcome
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.shown import Mark, expected_marks, found_marks, shown_labels
from mtt_tui.reports.side_by_side import side_by_side, sign_of
from mtt_tui.runs.clips import heard_clip
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.align import align
from mtt_tui.text.display import counted

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_ROWS_AT_ONCE = 1000
_MEGABYTE = 1_000_000


class _Shared(dict[Hashable, int]):
    """Numbers each value when it is first asked for, so that the page holds it once."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


def page_data(
    findings: Findings, groups: list[tuple[str, Iterable[int]]], sounds: dict[int, str] | None = None
) -> Iterator[str]:
    """`groups` are the titled sets of cases that the page's links open."""
    shared = _Shared()
    yield '{"rows":['
    positions = range(len(findings.run.cases))
    for start in positions[::_ROWS_AT_ONCE]:
        rows = [_row(findings, position, shared) for position in positions[start : start + _ROWS_AT_ONCE]]
        yield ("," if start else "") + _script_safe(rows)[1:-1]
    yield f'],"shared":{_script_safe(list(shared))}'
    yield f',"sounds":{_script_safe(sounds or {})}'
    yield f',"groups":{_script_safe([(title, list(dict.fromkeys(cases))) for title, cases in groups])}}}'


def _script_safe(value: Json) -> str:
    """With no `<` in it, nothing can end the script element or open a comment."""
    return _encode(value).replace("<", "\\u003c")


def _row(findings: Findings, position: int, shared: _Shared) -> list[Json]:
    """In the order that `readCase` in `report.js` unpacks."""
    run = findings.run
    case, verdict, answer = run.cases[position], run.verdicts[position], run.answers[position].nlu
    entities, state = (verdict.entities, verdict.outcome) if verdict else ((), Outcome.UNANSWERED)
    return [
        case.line,
        shared[state, position in run.known, _doubt(findings, position), case.source],
        case.text,
        shared[outcome(run, position)],
        _confidence(verdict),
        [shared[line] for line in side_by_side(case, verdict, run.rules)] if verdict else [],
        [shared[fact] for fact in _facts(findings, position)],
        _marks(expected_marks(case.text, entities, run.rules.language), shared) if entities else (),
        _marks(found_marks(entities), shared) if entities else (),
        answer.text if isinstance(answer, Prediction) and answer.text != case.text else 0,
        _misheard(run, position) if verdict and verdict.words and verdict.words.total else 0,
    ]


def _doubt(findings: Findings, position: int) -> str:
    if not (suspicions := findings.suspects.get(position)):
        return ""
    first = next((each for each in suspicions if each.label and each.proposed), None)
    return f"suspect: {first.label} → {first.proposed}?" if first else "suspect"


def _misheard(run: ScoredRun, position: int) -> list[Json]:
    """Each word, or what was said and what was heard in its place."""
    heard = run.answers[position].asr
    steps = align(run.cases[position].text, heard.text, run.rules) if isinstance(heard, Transcript) else ()
    return [
        step.written[0]
        if step.op == "equal"
        else [step.written[0] or step.said, step.written[1] or step.heard]
        for step in steps
    ]


def _confidence(verdict: Verdict | None) -> float | None:
    if verdict is None or verdict.confidence is None or verdict.rejection:
        return None
    return round(verdict.confidence, 3)


def _marks(marks: Iterable[Mark], shared: _Shared) -> list[tuple[int, int, int]]:
    return [(start, end, shared[name, sign_of(kind)]) for start, end, name, kind in sorted(marks)]


def _facts(findings: Findings, position: int) -> list[tuple[str, str]]:
    run = findings.run
    case, facts = run.cases[position], heard_and_decided(run, position)
    doubts = [suspicion.reason for suspicion in findings.suspects.get(position, ())]
    facts += probe_facts(run, position, said=doubts)
    if position in run.known:
        facts.append(("known", run.known[position] or "yes"))
    facts += [("suspect", doubt) for doubt in doubts]
    if (old := run.as_run_cases[position]) is not case and old != case:
        facts.append(("edited", f"was {old.intent or 'no intent'}: {shown_labels(old)}"))
    facts.append(("file", run.file_of(position)))
    if case.speaker:
        facts.append(("speaker", case.speaker))
    facts += [cell for cell in case.columns if cell[0] not in run.answer_columns]
    if case.audio and run.record.spec.mode.uses_asr and not run.record.spec.voice:
        facts.append(("audio", case.audio))
    if position in run.in_training:
        facts.append(("note", "also a training sample"))
    return facts


class PageClips(NamedTuple):
    sounds: dict[int, str]
    """By position: MP3, in base64."""
    note: str = ""


def page_clips(run: ScoredRun, megabytes: float | None) -> PageClips:
    """As ASR heard them. New failures come before known ones, until the room is used up."""
    if not (megabytes and run.rules.mode.uses_asr):
        return PageClips({})
    failures = sorted((at for at in range(len(run.cases)) if is_failure(run, at)), key=run.known.__contains__)
    sounds, size = {}, 0
    for position in failures:
        try:
            sound = base64.b64encode(mp3_bytes(heard_clip(run.record.spec, run.as_run_cases[position])))
        except InputError:
            continue
        if size + len(sound) > megabytes * _MEGABYTE:
            break
        sounds[position], size = sound.decode(), size + len(sound)
    note = (
        f"This page carries the clips of {len(sounds):,} of {counted(len(failures), 'failure')}:"
        f" {size / _MEGABYTE:.2f} MB, of at most {megabytes:g} MB."
    )
    return PageClips(
        sounds,
        note + (" Mind whose voices they are before you pass it on." if not run.record.spec.voice else ""),
    )
