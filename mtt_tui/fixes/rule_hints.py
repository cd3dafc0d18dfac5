"""A first draft of the adjudication rule that would settle a mismatch."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from mtt_tui.formats.adjmap import with_rule
from mtt_tui.model.answers import Transcript
from mtt_tui.model.verdicts import Kind, Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import field_diffs

_PUNCTUATION = ',.;:!?"“”¿¡'


def suggest_rule(run: ScoredRun, position: int) -> str:
    """A whole-word rule that leaves the case with fewer errors, or `""`."""
    case, verdict, old = run.cases[position], run.verdicts[position], run.rules
    if verdict is None:
        return ""

    def errors_with(adjmap: str) -> int:
        options = replace(old.options, adjmap=adjmap)
        rules = Rules(options, old.mode, [case], use_asr_results=old.use_asr_results)
        return _errors(run.judge_as(position, case, rules))

    errors = errors_with(old.options.adjmap)
    for expected, got in _mismatches(run, position, verdict):
        for wanted, found in _differences(expected, got, old):
            rule = _rule(found, wanted) if found else _rule(wanted, "")
            if errors_with(with_rule(old.options.adjmap, rule)) < errors:
                return rule
    return ""


def _mismatches(run: ScoredRun, position: int, verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Intents are left out: a rule that merged two would hide every confusion between them."""
    for pair in verdict.entities:
        if pair.expected and pair.got and pair.kind in (Kind.WRONG_VALUE, Kind.WRONG_SPAN):
            for row in field_diffs(pair.expected, pair.got, run.rules):
                if not row.equal and isinstance(row.expected, str) and isinstance(row.got, str):
                    yield row.expected, row.got
    heard = run.answers[position].asr
    if isinstance(heard, Transcript) and heard.text.strip():
        yield run.cases[position].text, heard.text


def _differences(expected: str, got: str, rules: Rules) -> Iterator[tuple[str, str]]:
    """The runs of words that differ, as they are written: rules apply before text is normalised."""
    wanted, found = expected.split(), got.split()
    matcher = SequenceMatcher(None, list(map(rules.text, wanted)), list(map(rules.text, found)), False)
    for tag, start, end, found_start, found_end in matcher.get_opcodes():
        one, other = " ".join(wanted[start:end]), " ".join(found[found_start:found_end])
        if tag != "equal" and (one + other).strip(_PUNCTUATION):
            yield one.strip(_PUNCTUATION), other.strip(_PUNCTUATION)


def _rule(words: str, replacement: str) -> str:
    pattern = re.sub(r"[\\/.^$*+?()\[\]{}|]", r"\\\g<0>", words)
    start = r"\b" if words[0].isalnum() else r"(?<!\w)"
    end = r"\b" if words[-1].isalnum() else r"(?!\w)"
    escaped = re.sub(r"[\\/$]", r"\\\g<0>", replacement)
    return f"s/{start}{pattern}{end}/{escaped}/ig;"


def _errors(verdict: Verdict) -> int:
    return sum(pair.kind.is_error for pair in verdict.entities) + (
        verdict.words.total if verdict.words else 0
    )
