"""Test cases for a running bot: accepting its new replies, and making one of a conversation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import regex

from mtt_tui.fixes.workspace import FileChange, SavePart, SavePlan, file_change
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.rasa.domain import BUILT_IN_SLOTS
from mtt_tui.formats.stories.live_test_writer import with_changed_cases, with_new_case
from mtt_tui.model.answers import BotEvent, Replay, StepAnswer
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import Expectation, Step, Story, UserTurn
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.chats import nearest_reply


def with_replies_accepted(run: ScoredRun, position: int) -> Case:
    """Of its first wrong turn alone, which is the one on the screen."""
    case, verdict, replay = run.cases[position], run.verdicts[position], run.answers[position].action
    if not (case.story and verdict and (first := verdict.first_wrong_step) and isinstance(replay, Replay)):
        raise InputError("There is no wrong reply here to accept.")
    story, answer = case.story, replay.steps[first.turn - 1]
    for step in verdict.steps:
        check = story.steps[step.index]
        if step.turn != first.turn or step.right or not isinstance(check, Expectation):
            continue
        reply = nearest_reply(story, answer, check) if check.kind == "reply" and not check.negated else None
        if reply and reply.text:
            pattern = check.pattern
            if pattern and not regex.search(pattern, reply.text, timeout=2):
                pattern = regex.escape(reply.text, special_only=True, literal_spaces=True)
            name = check.name and (reply.name or check.name)
            check = replace(check, name=name, text=check.text and reply.text, pattern=pattern)
            story = replace(story, steps=(*story.steps[: step.index], check, *story.steps[step.index + 1 :]))
    if story == case.story:
        raise InputError(
            "Only a reply's words or name can be accepted. For the rest, press : and type editor."
        )
    return replace(case, story=story)


def changed_files(changes: Mapping[Path, Sequence[tuple[Story, Story]]]) -> list[FileChange]:
    files = ((read_text(path), own) for path, own in changes.items())
    return list(
        filter(None, (file_change(file.path, file, with_changed_cases(file, own)) for file, own in files))
    )


def plan_recording(
    path: Path, name: str, turns: Sequence[tuple[str, StepAnswer]], responses: Sequence[BotEvent]
) -> SavePlan:
    if not name or path.suffix.lower() not in (".yml", ".yaml"):
        raise InputError("Give the case a name, and a file whose name ends in .yml.")
    file = read_text(path) if path.exists() else None
    varied = {own for own, count in Counter(each.name for each in responses).items() if count > 1}
    steps = tuple(step for text, answer in turns for step in _recorded(text, answer, varied))
    change = file_change(path, file, with_new_case(path, file, Story(name, steps)))
    assert change
    return SavePlan([change], "", [SavePart(change, {})])


def _recorded(text: str, answer: StepAnswer, varied: set[str | None]) -> Iterator[Step]:
    """A response with variations is checked by its name, since its words are chosen at random."""
    yield UserTurn(None, text)
    slots = {event.name: event.value for event in answer.events if event.kind == "slot"}
    for name, value in slots.items():
        if value is not None and name not in BUILT_IN_SLOTS:
            yield Expectation("slot", name, values=(value,))
    for reply in (event for event in answer.events if event.kind == "reply"):
        if reply.name and (reply.name in varied or not reply.text):
            yield Expectation("reply", reply.name)
        elif reply.text:
            yield Expectation("reply", text=reply.text)
