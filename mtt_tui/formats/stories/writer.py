"""Writes stories that mtt and Rasa can read again."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from mtt_tui.formats.rasa.yaml_writer import marked_up, yaml_document, yaml_flow, yaml_name
from mtt_tui.formats.stories.blocks import FILLED
from mtt_tui.formats.stories.paths import is_listen
from mtt_tui.formats.table.annotation import by_label
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import StorySet
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import LISTEN, BotAction, Rule, Step, Story, StoryEvent, StoryFormat, UserTurn

Comments = Callable[[int, int], str | None]
"""Given the positions of a story and of one of its steps, what to note beside that step."""

# A path without a closing listen is written as it arose: it ends in a checkpoint that nothing continues.
_LOOSE_END = "not_continued"
# Rasa 1.x takes backticks for a template, and both readers take the rest for a comment or an alternative.
_MARKDOWN_SYNTAX = re.compile(r"`|<(?=!--)|(?<= )O(?=R )|[\x7f-\x9f\u2028\u2029]")


def format_stories(stories: Sequence[Story], format: StoryFormat, comments: Comments | None = None) -> str:
    """An implied listen is written only where it has a comment."""
    write = _markdown_story if format == "markdown" else _yaml_story
    blocks = [write(story, _noted(story, number, comments)) for number, story in enumerate(stories)]
    return "\n".join(blocks) if format == "markdown" else yaml_document(_section("stories", blocks))


def training_stories(stories: StorySet, markdown: bool) -> str:
    """Markdown is for Rasa 1.x, which trains on intents alone and has no rules, so gets them as stories."""
    if markdown:
        everything = (*stories.stories, *map(_rule_as_story, stories.rules))
        return format_stories([_without_texts(story) for story in everything], "markdown")
    blocks = [_yaml_story(story, _noted(story, 0, None)) for story in stories.stories]
    rules = [_yaml_rule(rule) for rule in stories.rules]
    return yaml_document(f"{_section('stories', blocks)}\n{_section('rules', rules)}")


def _noted(story: Story, number: int, comments: Comments | None) -> Iterator[tuple[Step, str]]:
    for index, step in enumerate(story.steps):
        comment = _one_line(comments(number, index) or "") if comments else ""
        if comment or not (isinstance(step, BotAction) and step.implied):
            yield step, comment


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text).strip()


def _is_open(story: Story) -> bool:
    return bool(story.steps) and not is_listen(story.steps[-1])


def _section(key: str, blocks: Sequence[str]) -> str:
    return f"{key}:\n" + "\n".join(blocks) if blocks else f"{key}: []\n"


def _yaml_story(story: Story, steps: Iterable[tuple[Step, str]]) -> str:
    ending = f"  - checkpoint: {_LOOSE_END}\n" if _is_open(story) else ""
    written = "".join(_yaml_step(step, comment) for step, comment in steps)
    return f"- story: {_yaml_text(story.name)}\n  steps:\n{written}{ending}"


def _yaml_rule(rule: Rule) -> str:
    text = f"- rule: {_yaml_text(rule.name)}\n"
    if rule.conversation_start:
        text += "  conversation_start: true\n"
    if not rule.wait_for_user_input:
        text += "  wait_for_user_input: false\n"
    if rule.conditions:
        text += "  condition:\n" + "".join(map(_yaml_step, rule.conditions))
    return f"{text}  steps:\n" + "".join(map(_yaml_step, rule.steps))


def _yaml_step(step: Step, comment: str = "") -> str:
    if isinstance(step, StoryEvent) and step.kind not in ("slot", "active_loop"):
        return f"  # YAML has no step for the event {step.kind}. {comment}".rstrip() + "\n"
    first, *rest = _yaml_lines(step)
    return f"  - {first}{f'  # {comment}' if comment else ''}\n" + "".join(f"    {line}\n" for line in rest)


def _yaml_lines(step: Step) -> Iterator[str]:
    if isinstance(step, UserTurn):
        yield from _yaml_turn(step)
    elif isinstance(step, BotAction):
        yield f"{'bot' if step.is_text else 'action'}: {_yaml_text(step.name)}"
    elif step.kind == "active_loop":
        yield f"active_loop: {'null' if step.name is None else yaml_name(step.name)}"
    elif isinstance(step, StoryEvent):
        yield "slot_was_set:"
        yield f"- {yaml_name(str(step.name))}" + ("" if step.bare else f": {yaml_flow(step.value)}")


def _yaml_turn(turn: UserTurn) -> Iterator[str]:
    if turn.intent is not None:
        yield f"intent: {yaml_name(turn.intent)}"
    if turn.text is not None:
        yield f"user: {_yaml_text(_annotated(turn, turn.text))}"
    elif turn.entities:
        yield "entities:"
        for entity in turn.entities:
            yield f"- {yaml_name(entity.name)}: {yaml_flow(entity.value_or_literal)}"
            details = (("role", entity.role), ("group", entity.group))
            yield from (f"  {key}: {yaml_name(value)}" for key, value in details if value)


def _yaml_text(text: str) -> str:
    """Single quotes spare the reader a backslash before each quote of an annotation."""
    return "'" + text.replace("'", "''") + "'" if '"' in text and text.isprintable() else yaml_name(text)


def _annotated(turn: UserTurn, text: str) -> str:
    return marked_up(Case(text, turn.intent, turn.entities)) or text


def _markdown_story(story: Story, steps: Iterable[tuple[Step, str]]) -> str:
    lines = [f"## {_outside_comments(_one_line(story.name))}".rstrip()]
    for step, comment in steps:
        note = f"   <!-- {_outside_comments(comment)} -->" if comment else ""
        lines.append(_markdown_step(step, story) + note)
    return "\n".join([*lines, f"> {_LOOSE_END}"] if _is_open(story) else lines) + "\n"


def _outside_comments(text: str) -> str:
    return text.replace("-->", "-- >").replace("<!--", "<! --")


def _markdown_step(step: Step, story: Story) -> str:
    if isinstance(step, StoryEvent):
        return f"    - {_markdown_event(step)}"
    if isinstance(step, BotAction) and not step.is_text:
        return f"    - {step.name}"
    if not isinstance(step, UserTurn) or step.intent is None:
        message = (
            f"{story.name!r} has a step of text alone, which Markdown cannot hold. Name its intent or action."
        )
        raise InputError(message, story.source, step.line)
    if step.text is None:
        stated = by_label((entity.name, entity.value_or_literal) for entity in step.entities)
        return f"* {step.intent}{_markdown_json(stated)}"
    return f"* {step.intent}: " + _annotated(step, step.text).replace("\n", " ")


def _markdown_event(event: StoryEvent) -> str:
    if event.kind == "slot":
        return f"slot{_markdown_json({event.name: FILLED if event.bare else event.value})}"
    if event.kind == "active_loop":
        return f"form{_markdown_json({'name': event.name})}"
    return f"{event.kind}{_markdown_json(event.value)}"


def _markdown_json(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False) if value else ""
    return _MARKDOWN_SYNTAX.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _rule_as_story(rule: Rule) -> Story:
    closing = (BotAction(LISTEN, implied=True),) if rule.wait_for_user_input else ()
    return Story(rule.name, (*rule.conditions, *rule.steps, *closing), rule.source, rule.line)


def _without_texts(story: Story) -> Story:
    steps = (replace(step, text=None) if isinstance(step, UserTurn) else step for step in story.steps)
    return replace(story, steps=tuple(steps))
