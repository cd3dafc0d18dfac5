"""Expected beside got as plain strings: the intent, then each entity, a wrong structure field by field.

For a story, its transcript.
"""

import json
from collections.abc import Iterator
from typing import NamedTuple

from mtt_tui.model.answers import Mode
from mtt_tui.model.cases import Annotation, Case, Json
from mtt_tui.model.stories import BotAction, Story, StoryEvent, UserTurn
from mtt_tui.model.verdicts import EntityVerdict, Kind, Status, StepVerdict, Verdict
from mtt_tui.scoring.explain import reading_note
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.stories import UNLIKELY_INTENT
from mtt_tui.scoring.values import accepts_any, field_diffs

ABSENT = "—"
_encode = json.JSONEncoder(ensure_ascii=False).encode


class Line(NamedTuple):
    sign: str
    """`✓`, `✗`, `·` for what is unscored, or `""` for a field of the entity above."""
    name: str
    expected: str
    got: str
    note: str


def side_by_side(case: Case, verdict: Verdict, rules: Rules) -> list[Line]:
    if verdict.mode is Mode.ASR or verdict.status is Status.SERVER_FAILED:
        return []
    if case.story:
        return list(_transcript(case.story, verdict, rules))
    return [_intent_line(case.intent, verdict), *_entity_lines(verdict, rules)]


def sign_of(kind: Kind) -> str:
    return "✓" if kind is Kind.MATCH else "·" if kind is Kind.UNSCORED else "✗"


def _transcript(story: Story, verdict: Verdict, rules: Rules) -> Iterator[Line]:
    """A listen that the story does not write out is shown only where it is wrong."""
    scored, turn = {step.index: step for step in verdict.steps}, 0
    for index, step in enumerate(story.steps):
        judged = scored.get(index)
        if isinstance(step, UserTurn):
            turn += 1
            yield from _turn_lines(step, turn, judged.nlu if judged else None, rules)
        elif isinstance(step, StoryEvent):
            yield Line("·", step.kind, _event(step), ABSENT, "")
        elif not step.implied or (judged and (judged.warned or not judged.right)):
            yield _action_line(step, judged)


def _turn_lines(step: UserTurn, turn: int, verdict: Verdict | None, rules: Rules) -> Iterator[Line]:
    said = " ".join(filter(None, (step.text and f"“{step.text}”", step.intent)))
    if verdict is None:
        given = (f" [{each.label}: {_expected(each)}]" for each in step.entities)
        yield Line("·", f"turn {turn}", said + "".join(given), ABSENT, "")
    else:
        yield _intent_line(step.intent, verdict)._replace(name=f"turn {turn}", expected=said)
        yield from _entity_lines(verdict, rules)


def _event(event: StoryEvent) -> str:
    if event.kind == "slot" and not event.bare:
        return f"{event.name}={shown_value(event.value)}"
    return event.name or "none"


def _action_line(step: BotAction, judged: StepVerdict | None) -> Line:
    if judged is None:
        return Line("·", "action", step.name, ABSENT, "")
    notes = ("" if judged.right else f"wrong {judged.kind}", f"after {UNLIKELY_INTENT}" * judged.warned)
    sign = "✓" if judged.right else "✗"
    return Line(sign, "action", step.name, judged.got or ABSENT, ", ".join(filter(None, notes)))


def _entity_lines(verdict: Verdict, rules: Rules) -> Iterator[Line]:
    for entity in sorted(verdict.entities, key=lambda entity: not entity.kind.is_error):
        yield _entity_line(entity)
        yield from _wrong_fields(entity, rules)


def _intent_line(expected: str | None, verdict: Verdict) -> Line:
    sign, note = {True: ("✓", ""), False: ("✗", "wrong intent"), None: ("·", "unscored")}[
        verdict.intent_right
    ]
    note = ", ".join(filter(None, (note, reading_note(verdict))))
    return Line(sign, "intent", expected or ABSENT, verdict.intent or ABSENT, note)


def _entity_line(entity: EntityVerdict) -> Line:
    got = _words_and_value(entity.got.literal or None, entity.got.value) if entity.got else ABSENT
    if entity.kind is Kind.WRONG_ENTITY:
        got += f" as {entity.got_name}"
    note = "" if entity.kind is Kind.MATCH else entity.kind.replace("_", " ")
    return Line(sign_of(entity.kind), entity.name, _expected(entity.expected), got, note)


def _wrong_fields(entity: EntityVerdict, rules: Rules) -> Iterator[Line]:
    expected, got = entity.expected, entity.got
    if not (entity.kind is Kind.WRONG_VALUE and expected and got):
        return
    for diff in field_diffs(expected, got, rules):
        # The line above already shows these three whole.
        if not diff.equal and diff.path not in ("value", "literal", "canonical"):
            name = ".".join(diff.path.replace("nuance_", "").split(".")[-2:])
            yield Line("", name, shown_value(diff.expected), shown_value(diff.got), "")


def _expected(annotation: Annotation | None) -> str:
    if annotation is None:
        return ABSENT
    if accepts_any(annotation):
        return "any value"
    words = annotation.formatted_literal if annotation.literal is None else annotation.literal
    return _words_and_value(words, annotation.stated_value)


def _words_and_value(words: str | None, value: Json) -> str:
    if value in (None, ""):
        return f"“{words or ''}”"
    return shown_value(value) if words in (None, value) else f"“{words}” → {shown_value(value)}"


def shown_value(value: Json) -> str:
    if isinstance(value, dict) and value:
        return ", ".join(_leaves(value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return ABSENT if value is None else value if isinstance(value, str) else _encode(value)


def _leaves(structure: dict[str, Json]) -> Iterator[str]:
    """Each field by the last part of its path: `DAY 4` for `nuance_CALENDAR.….nuance_DAY`."""
    for name, value in structure.items():
        if isinstance(value, dict) and len(structure) == 1:
            yield shown_value(value)
        else:
            short = name.rpartition(".")[2].removeprefix("nuance_")
            yield (
                f"{short} ({shown_value(value)})"
                if isinstance(value, dict)
                else f"{short} {shown_value(value)}"
            )
