"""`out.json`: every case with its verdict, in the truth file's order."""

import json
from dataclasses import asdict

from mtt_tui.formats.annotation import annotation_value
from mtt_tui.model.answers import Transcript
from mtt_tui.model.cases import Json
from mtt_tui.model.verdicts import EntityVerdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.explain import mismatch_summary
from mtt_tui.scoring.values import found_value

FORMAT = 1


def out_json(run: ScoredRun) -> str:
    """One case to a line, which `grep` and `diff` can work with."""
    encode = json.JSONEncoder(allow_nan=False).encode
    lines = (encode(case_json(run, p)) for p, verdict in enumerate(run.verdicts) if verdict)
    return f'{{"format": {FORMAT}, "cases": [\n' + ",\n".join(lines) + "\n]}\n"


def case_json(run: ScoredRun, position: int) -> dict[str, Json]:
    case, verdict, heard = run.cases[position], run.verdicts[position], run.answers[position].asr
    assert verdict
    return {
        "line": case.line,
        "transcription": case.text,
        "heard": heard.text if isinstance(heard, Transcript) else None,
        "asr_fallback": verdict.asr_fallback,
        "status": verdict.status,
        "blame": verdict.blame,
        "intent": {"expected": case.intent, "got": verdict.intent, "confidence": verdict.confidence},
        "entities": [_entity_json(entity) for entity in verdict.entities],
        "mismatch": mismatch_summary(case, verdict),
        "error": verdict.error,
        "rejected": verdict.rejection and asdict(verdict.rejection),
        "rank": verdict.rank,
        "words": verdict.words and {"count": verdict.words.length, "errors": verdict.words.total},
        "in_training": None if run.record.in_training is None else position in run.in_training,
        "speaker": case.speaker,
        "audio": case.audio,
        "key": case.key,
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
