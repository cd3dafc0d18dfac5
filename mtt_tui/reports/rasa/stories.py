"""The output files of `rasa test core`."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from mtt_tui.formats.stories.writer import format_stories
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import base_intent
from mtt_tui.model.outcomes import Status
from mtt_tui.model.stories import StoryFormat, UserTurn
from mtt_tui.model.verdicts import EntityVerdict, Kind, StepVerdict, Verdict
from mtt_tui.reports.headline import count_cases
from mtt_tui.reports.junit import junit_xml
from mtt_tui.reports.overview import findings
from mtt_tui.reports.rasa.files import RasaFileOptions, json_text
from mtt_tui.reports.rasa.folder import replace_files
from mtt_tui.reports.shown import shown_value
from mtt_tui.reports.transcript import scored_steps
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.rasa_view import LabelReport, label_report
from mtt_tui.scoring.stories import UNLIKELY_INTENT
from mtt_tui.scoring.values import found_value

# For the failed stories, the successful ones, and those with warnings.
_NAMES = {
    "yaml": ("failed_test_stories.yml", "successful_test_stories.yml", "stories_with_warnings.yml"),
    "markdown": ("failed_stories.md", "successful_stories.md", "stories_with_warnings.md"),
}
# What each holds if it has no story. Scripts look for Rasa's words, and Rasa 1 has only the first file.
_IF_NONE = {
    "yaml": (
        "None of the test stories failed - all good!",
        "None of the test stories succeeded :(",
        "No warnings for test stories",
    ),
    "markdown": ("All stories passed", "No story passed", "No story passed with a warning"),
}
_MATRIX = "story_confusion_matrix.png"
Pair = tuple[str | None, str | None]
_Labels = dict[tuple[int, int], list[str]]
_ABSENT = "None"


def write_story_files(run: ScoredRun, out: Path, format: StoryFormat, options: RasaFileOptions) -> list[Path]:
    """Files of an earlier story test in `out` go, since they would pass for this one's."""
    files: dict[str, str | bytes] = {
        **dict(_story_lists(run, format, options)),
        "story_report.json": json_text(story_report(run)),
        "story_junit.xml": "".join(junit_xml(findings(run, analyse=False))),
    }
    if options.plot and (actions := action_report(run)).cells:
        from mtt_tui.reports.rasa.plots import confusion_matrix

        files[_MATRIX] = confusion_matrix(actions, "Actions")
    return replace_files(out, "stories", files, (*_NAMES["yaml"], *_NAMES["markdown"], _MATRIX))


def _story_lists(run: ScoredRun, format: StoryFormat, options: RasaFileOptions) -> Iterator[tuple[str, str]]:
    verdicts = {position: verdict for position, verdict in enumerate(run.verdicts) if verdict}
    failed = {p: verdict for p, verdict in verdicts.items() if verdict.status is Status.FAILED}
    passed = {p: verdict for p, verdict in verdicts.items() if verdict.status is Status.PASSED}
    warned = {p: verdict for p, verdict in passed.items() if verdict.passed_with_warnings}
    unanswered = len(run.cases) - len(failed) - len(passed)
    no_failure, no_success, no_warning = _IF_NONE[format]
    if unanswered:
        no_failure = f"No wrong answer, but {count_cases('stories', unanswered)} got none"
    lists = (
        (options.errors, failed, no_failure),
        (options.successes, passed, no_success),
        (options.warnings, warned, no_warning),
    )
    for name, (wanted, chosen, if_none) in zip(_NAMES[format], lists, strict=True):
        if wanted and chosen:
            yield name, _with_comments(run, chosen, format)
        elif wanted:
            yield name, f"<!-- {if_none} -->\n" if format == "markdown" else f"# {if_none}"


def _with_comments(run: ScoredRun, chosen: dict[int, Verdict], format: StoryFormat) -> str:
    stories = [story for position in chosen if (story := run.cases[position].story)]
    comments = {
        (number, step.index): _comment(step)
        for number, verdict in enumerate(chosen.values())
        for step in verdict.steps
        if step.warned or not step.right
    }
    return format_stories(stories, format, lambda number, index: comments.get((number, index)))


def _comment(step: StepVerdict) -> str:
    if step.nlu:
        errors = (_entity_error(entity) for entity in step.nlu.entities if entity.kind.is_error)
        return "; ".join((f"predicted: {step.got or 'no intent'}", *errors))
    if step.right:
        return f"predicted: {UNLIKELY_INTENT}"
    return f"predicted: {step.got}" + (f" after {UNLIKELY_INTENT}" if step.warned else "")


def _entity_error(entity: EntityVerdict) -> str:
    expected, got = entity.expected, entity.got
    found = f"{entity.got_name}={shown_value(found_value(got))}" if got else ""
    if expected is None:
        return f"extra {found}"
    wanted = f"{entity.name}={shown_value(expected.stated_value)}"
    if got is None:
        return f"missed {wanted}"
    return f"{wanted} taken for {found}" + (f" in “{got.literal}”" if entity.kind is Kind.WRONG_SPAN else "")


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
