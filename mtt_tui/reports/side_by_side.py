"""Expected beside got as plain strings: the intent, then each entity, a wrong structure field by field.

For a story, its transcript.
"""

from collections.abc import Container, Iterator
from typing import NamedTuple

from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.stories import Expectation, StoryEvent, UserTurn
from mtt_tui.model.verdicts import EntityVerdict, Kind, Verdict
from mtt_tui.reports.shown import ABSENT, shown_annotation, shown_entity, shown_value
from mtt_tui.reports.transcript import ShownStep, event_words, shown_steps
from mtt_tui.scoring.chats import expected_words
from mtt_tui.scoring.explain import reading_note
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.stories import UNLIKELY_INTENT
from mtt_tui.scoring.values import field_diffs

SAME_FIELD = " "
"""The sign of a field that is right."""
_OF_INTENTS = {True: ("✓", ""), False: ("✗", "wrong intent"), None: ("·", "unscored")}


class Line(NamedTuple):
    sign: str
    """`✓`, `✗`, `·` for what is unscored, or `""` for a wrong field of the entity above."""
    name: str
    expected: str
    got: str
    note: str


def side_by_side(case: Case, verdict: Verdict, rules: Rules) -> list[Line]:
    if verdict.mode is Mode.ASR or verdict.status is Status.SERVER_FAILED:
        return []
    if case.story:
        return [line for step in shown_steps(case.story, verdict) for line in _step_lines(step, rules)]
    return utterance_lines(case.expected_intents, verdict, rules)


def utterance_lines(
    intent: str | None, verdict: Verdict, rules: Rules, spelt_out: Container[Kind] = ()
) -> list[Line]:
    """Mistakes first. A structure of a kind that is `spelt_out` gets a line for every field."""
    if not verdict.entities:
        return [_intent_line(intent, verdict)]
    entities = sorted(verdict.entities, key=lambda entity: not entity.kind.is_error)
    lines = (line for each in entities for line in _entity_lines(each, rules, each.kind in spelt_out))
    return [_intent_line(intent, verdict), *lines]


def _step_lines(shown: ShownStep, rules: Rules) -> list[Line]:
    step, judged = shown.step, shown.verdict
    if isinstance(step, StoryEvent):
        return [Line("·", *event_words(step), ABSENT, "")]
    if isinstance(step, Expectation):
        if not judged:
            return [Line("·", "check", expected_words(step), ABSENT, "not checked")]
        return [
            Line("✓" if judged.right else "✗", step.kind, judged.expected or "", judged.got or ABSENT, "")
        ]
    if isinstance(step, UserTurn):
        name, said = (
            f"turn {shown.turn}",
            " ".join(filter(None, (step.text and f"“{step.text}”", step.intent))),
        )
        if judged and judged.nlu:
            intent, *entities = utterance_lines(step.intent, judged.nlu, rules)
            # A turn that fails for an entity must not pass for right.
            sign = intent.sign if judged.right else "✗"
            return [intent._replace(sign=sign, name=name, expected=said), *entities]
        if judged:
            return [Line("✗", name, said, judged.got or ABSENT, "")]
        given = (f" [{each.label}: {shown_annotation(each)}]" for each in step.entities)
        return [Line("·", name, said + "".join(given), ABSENT, "")]
    if judged is None:
        return [Line("·", "action", step.name, ABSENT, "")]
    notes = (
        "" if judged.right else f"wrong {judged.kind}",
        f"after {UNLIKELY_INTENT}" if judged.warned else "",
    )
    sign = "✓" if judged.right else "✗"
    return [Line(sign, "action", step.name, judged.got or ABSENT, ", ".join(filter(None, notes)))]


def _entity_lines(entity: EntityVerdict, rules: Rules, spelt_out: bool) -> Iterator[Line]:
    expected, got = entity.expected, entity.got
    compared = (
        field_diffs(expected, got, rules)
        if expected and got and (spelt_out or entity.kind is Kind.WRONG_VALUE)
        else []
    )
    # The entity's own line shows these three.
    diffs = [diff for diff in compared if diff.path not in ("value", "literal", "canonical")]
    whole = not (spelt_out and diffs)
    found = shown_entity(got, whole=whole) if got else ABSENT
    found += f" as {entity.got_name}" if entity.kind is Kind.WRONG_ENTITY else ""
    note = "" if entity.kind is Kind.MATCH else entity.kind.replace("_", " ")
    yield Line(
        sign_of(entity.kind),
        entity.name,
        shown_annotation(expected, whole=whole) if expected else ABSENT,
        found,
        note,
    )
    for name, diff in zip(_short_names([diff.path for diff in diffs]), diffs, strict=True):
        if spelt_out or not diff.equal:
            yield Line(
                SAME_FIELD if diff.equal else "", name, shown_value(diff.expected), shown_value(diff.got), ""
            )


def _short_names(paths: list[str]) -> list[str]:
    """The fewest trailing parts that still tell the paths apart: `DAY` for `nuance_CALENDAR.….nuance_DAY`."""
    parts = [path.replace("nuance_", "").split(".") for path in paths]
    for length in range(1, max(map(len, parts), default=0) + 1):
        names = [".".join(path[-length:]) for path in parts]
        if len(set(names)) == len(names):
            return names
    return paths


def sign_of(kind: Kind) -> str:
    return "✓" if kind is Kind.MATCH else "·" if kind is Kind.UNSCORED else "✗"


def _intent_line(expected: str | None, verdict: Verdict) -> Line:
    sign, note = _OF_INTENTS[verdict.intent_right]
    if verdict.is_rejected and verdict.intent_right and verdict.intent != expected:
        note = "rightly rejected"
    if reading := reading_note(verdict):
        note = f"{note}, {reading}" if note else reading
    return Line(sign, "intent", expected or ABSENT, verdict.intent or ABSENT, note)
