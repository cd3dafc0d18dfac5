"""`story_report.json` by Rasa's rules, which pool actions, intents and entities in one list."""

import json
from collections.abc import Iterator
from itertools import zip_longest

from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Json, base_intent
from mtt_tui.model.outcomes import Status
from mtt_tui.model.stories import UserTurn
from mtt_tui.reports.transcript import scored_steps
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rasa_view.report import LabelReport, label_report
from mtt_tui.scoring.values import found_value

Pair = tuple[str | None, str | None]
_Labels = dict[tuple[int, int], list[str]]
_ABSENT = "None"


def story_report(run: ScoredRun) -> dict[str, Json]:
    """Stories with no answer are left out, and counted under `unanswered`."""
    answered = {p: v for p, v in enumerate(run.verdicts) if v and v.status is not Status.SERVER_FAILED}
    pairs = [pair for position in answered for pair in _action_pairs(run, position)]
    if run.record.spec.e2e:
        pairs += [pair for position in answered for pair in _turn_pairs(run, position)]
    correct = [v for v in answered.values() if v.status is Status.PASSED and not v.passed_without_response]
    conversations = {
        "accuracy": len(correct) / len(answered) if answered else None,
        "correct": len(correct),
        "with_warnings": sum(verdict.passed_with_warnings for verdict in correct),
        "total": len(answered),
    }
    if unanswered := len(run.cases) - len(answered):
        conversations["unanswered"] = unanswered
    return {**label_report(pairs).as_json(confused_with=False), "conversation_accuracy": conversations}


def action_report(run: ScoredRun) -> LabelReport:
    return label_report(pair for position in range(len(run.cases)) for pair in _action_pairs(run, position))


def _action_pairs(run: ScoredRun, position: int) -> Iterator[Pair]:
    """As predicted: `utter_faq` for `utter_faq/food` is a miss here, as in Rasa."""
    for _, answer, step in scored_steps(run, position):
        if answer.choice:
            yield step.expected, answer.choice.action


def _turn_pairs(run: ScoredRun, position: int) -> Iterator[Pair]:
    story = run.cases[position].story
    parses = {answer.index: answer.nlu for _, answer, _ in scored_steps(run, position)}
    for index, turn in enumerate(story.steps if story else ()):
        if not isinstance(turn, UserTurn):
            continue
        if parse := parses.get(index):
            base = parse.intent and base_intent(parse.intent)
            yield turn.intent, base if base == turn.intent else parse.intent
            yield from _entity_pairs(turn, parse)
        else:
            # Rasa counts a turn that has no text as understood.
            yield turn.intent, turn.intent


def _entity_pairs(turn: UserTurn, parse: Prediction) -> Iterator[Pair]:
    """By span. A second extractor's copy has no partner."""
    expected: _Labels = {}
    found: _Labels = {}
    for each in turn.entities:
        label = _markup(each.literal or "", each.name, each.value_or_literal)
        expected.setdefault((each.start or 0, each.end or 0), []).append(label)
    for got in parse.entities:
        label = _markup(got.literal, got.name, found_value(got))
        found.setdefault((got.start or 0, got.end or 0), []).append(label)
    for span in expected | found:
        yield from zip_longest(sorted(expected.get(span, ())), sorted(found.get(span, ())), fillvalue=_ABSENT)


def _markup(words: str, name: str, value: Json) -> str:
    if str(value) == words:
        return f"[{words}]({name})"
    return f"[{words}]{json.dumps({'entity': name, 'value': str(value)}, ensure_ascii=False)}"
