"""`out.json`: every case with its verdict, in the truth file's order."""

import json
from collections.abc import Iterator

from mtt_tui.diagnosis.root_causes.explanation import root_cause_of
from mtt_tui.formats.table.annotation import annotation_value
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import StepAnswer, Transcript
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import Step, UserTurn
from mtt_tui.model.verdicts import EntityVerdict, StepVerdict
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.transcript import scored_steps
from mtt_tui.runs.clips import made_speech
from mtt_tui.scoring.explain import mismatch_summary
from mtt_tui.scoring.values import found_value

FORMAT = 1


def out_json(findings: Findings) -> Iterator[str]:
    """One case to a line, which `grep` and `diff` can work with."""
    encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode
    judged = (position for position, verdict in enumerate(findings.run.verdicts) if verdict)
    yield f'{{"format": {FORMAT}, "cases": ['
    for index, position in enumerate(judged):
        yield (",\n" if index else "\n") + encode(case_json(findings, position))
    yield "\n]}\n"


def case_json(findings: Findings, position: int) -> dict[str, Json]:
    run = findings.run
    case, verdict, heard = run.cases[position], run.verdicts[position], run.answers[position].asr
    assert verdict
    entry: dict[str, Json] = {
        "file": run.file_of(position),
        "line": case.line,
        "transcription": case.text,
        "heard": heard.text if isinstance(heard, Transcript) else None,
        "asr_fallback": verdict.asr_fallback,
        "status": verdict.status,
        "outcome": verdict.outcome,
        "blame": verdict.blame,
        "intent": {"expected": case.intent, "got": verdict.intent, "confidence": verdict.confidence},
        "entities": [_entity_json(entity) for entity in verdict.entities],
        "mismatch": mismatch_summary(case, verdict),
        "error": verdict.error,
        "rejected": verdict.rejection and verdict.rejection._asdict(),
        "rank": verdict.rank,
        "words": verdict.words and {"count": verdict.words.length, "errors": verdict.words.total},
        "in_training": None if run.record.in_training is None else position in run.in_training,
        "known": run.known.get(position),
        "suspect": [
            {"kind": each.kind, "reason": each.reason} for each in findings.suspects.get(position, ())
        ],
        "root_cause": None if verdict.is_pass else _root_cause_json(findings, position),
        "speaker": case.speaker,
        "audio": case.audio,
        "key": case.key,
    }
    if case.also_right:
        entry["acceptable_intents"] = [case.intent, *case.also_right]
    if position in run.repeats.done:
        entry["unsteady"] = position in run.repeats.others
    if case.columns:
        entry["columns"] = dict(case.columns)
    if verdict.mode.uses_asr and (made := made_speech(run.record.spec)):
        entry["speech"] = made
    if case is not run.as_run_cases[position]:
        entry["edited"] = True
    if fold := run.parts[position]:
        entry["fold"] = fold
    if verdict.mode is Mode.CHAT:
        entry["unchecked"] = verdict.unchecked_reasons
    if case.story:
        entry["steps"] = [_step_json(*each) for each in scored_steps(run, position)]
    return entry


def _root_cause_json(findings: Findings, position: int) -> dict[str, Json] | None:
    if not (found := root_cause_of(findings.run, position, findings.suspects)):
        return None
    known = {"kind": found.kind, "evidence": found.kind and found.evidence, "reason": found.reason or None}
    return known | {"passes_as": found.passes_as or None}


def _step_json(step: Step, answer: StepAnswer, verdict: StepVerdict) -> dict[str, Json]:
    entry = {
        "line": step.line,
        "turn": verdict.turn,
        "kind": verdict.kind,
        "right": verdict.right,
        "expected": verdict.expected,
        "got": verdict.got,
    }
    if verdict.nlu and isinstance(step, UserTurn):
        entities = [_entity_json(entity) for entity in verdict.nlu.entities]
        return {**entry, "confidence": verdict.nlu.confidence, "text": step.text, "entities": entities}
    if not answer.choice:
        return {**entry, "seconds": answer.usage and answer.usage.seconds}
    return {
        **entry,
        "confidence": answer.choice.confidence,
        "policy": answer.choice.policy,
        "after": answer.after,
    }


def _entity_json(entity: EntityVerdict) -> dict[str, Json]:
    expected = entity.expected and annotation_value(entity.expected)
    got = entity.got and found_value(entity.got)
    if entity.got and isinstance(expected, dict) and expected.keys() == {"literal"}:
        # Only the words were compared, so show the words on both sides.
        got = entity.got.literal
    return {
        "name": entity.name,
        "kind": entity.kind,
        "expected": expected["literal"]
        if isinstance(expected, dict) and expected.keys() == {"literal"}
        else expected,
        "got": got,
        "got_name": entity.got_name,
        "got_literal": entity.got and entity.got.literal,
    }
