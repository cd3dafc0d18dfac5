"""Stories and rules that want different actions where the bot cannot tell them apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from mtt_tui.engines.conversation import slots_from_entities
from mtt_tui.engines.local_dialogue.rules import RuleStep, compile_rules, first_applying
from mtt_tui.engines.local_dialogue.states import Tracker, action_name
from mtt_tui.formats.stories.blocks import Block, Checkpoint
from mtt_tui.formats.stories.paths import Expansion
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Rule, Story, UserTurn
from mtt_tui.scoring.stories import UNLIKELY_INTENT
from mtt_tui.text.display import counted
from mtt_tui.workflows.validation.project import Place, Project, note
from mtt_tui.workflows.validation.sight import PolicyView

_TRAINING_REFUSES = "`rasa train` refuses this, though `rasa data validate` does not."


class _Turn(NamedTuple):
    """An action of a story, and where it is written."""

    action: str
    story: str
    place: Place
    after: str


def contradictions(project: Project, max_history: int | None) -> Iterator[Problem]:
    try:
        paths = Expansion(project.blocks, once_round=True)
    except InputError as error:
        message = f"stories are not compared: {error.problem.message}"
        yield Problem("warning", message, error.problem.path, error.problem.line)
        return
    yield from (note(problem.message, problem.path, problem.line) for problem in paths.problems)
    blocks = {
        id(step): block
        for block in project.blocks
        for item in block.items
        if not isinstance(item, Checkpoint)
        for choice in item
        for step in choice
    }
    stories = [(story, list(_turns(story, blocks))) for story in paths.stories]
    yield from _between_stories(stories, PolicyView(project.domain), max_history)
    yield from _with_rules(stories, paths.rules, project.domain)


def _turns(story: Story, blocks: dict[int, Block]) -> Iterator[_Turn]:
    """A path may cross files. A listen that is not written stands at the step before it."""
    name, place, after = story.name, (story.source, story.line), ""
    for step in story.steps:
        if block := blocks.get(id(step)):
            name, place = block.name, (block.source, step.line)
        if isinstance(step, BotAction):
            yield _Turn(step.name, name, place, after)
            after = "" if step.name == LISTEN else step.name
        elif isinstance(step, UserTurn):
            after = f"the intent {step.intent}" if step.intent else repr(step.text)


def _between_stories(
    stories: Sequence[tuple[Story, list[_Turn]]], sight: PolicyView, max_history: int | None
) -> Iterator[Problem]:
    following: defaultdict[int, dict[str, _Turn]] = defaultdict(dict)
    for story, turns in stories:
        for past, turn in zip(sight.pasts(story.steps, max_history), turns, strict=True):
            # Nothing predicts how a conversation opens.
            if turn.after:
                following[past].setdefault(turn.action, turn)
    seen = f"the last {counted(max_history, 'step')}" if max_history else "all that came before"
    for choices in following.values():
        first, *others = choices.values()
        for other in others:
            message = (
                f"{other.story!r} {_does(other.action)} after {other.after}, but {first.story!r}"
                f" ({_at(first.place)}) {_does(first.action)}, and {seen} looks the same to the bot."
                " Make them agree, or tell them apart with a slot that influences the conversation."
            )
            yield Problem("warning", message, *other.place)
        if unlikely := choices.get(UNLIKELY_INTENT):
            message = f"{UNLIKELY_INTENT} cannot be learned from a story. Remove it, or write a rule."
            yield Problem("warning", message, *unlikely.place)


def _with_rules(
    stories: Sequence[tuple[Story, list[_Turn]]], rules: Sequence[Rule], domain: Domain
) -> Iterator[Problem]:
    built_in = compile_rules((), domain)
    owned = [(step, rule) for rule in rules for step in compile_rules([rule], domain) if step not in built_in]
    first: dict[str, tuple[RuleStep, Rule]] = {}
    for step, rule in owned:
        earlier, its_rule = first.setdefault(repr((step.patterns, step.conversation_start)), (step, rule))
        if earlier.action != step.action:
            message = f"the rule {rule.name!r} {_does(step.action)} where {_wants(its_rule, earlier)}"
            yield note(message, rule.source, rule.line)
    owners = {id(step): rule for step, rule in owned}
    ranked = sorted((step for step, _ in owned), key=lambda step: step.precedence, reverse=True)
    ending_in = cache(lambda state: [step for step in ranked if step.patterns[-1].matches(state)])
    for story, turns in stories if ranked else ():
        tracker, written = Tracker(domain), iter(turns)
        for told in story.steps:
            if isinstance(told, BotAction):
                turn, state = next(written), tracker.state
                # An active form goes before any rule.
                ruled = None if state.form else first_applying(ending_in(state), tracker)
                if ruled and ruled.action != action_name(told):
                    message = f"{turn.story!r} {_does(turn.action)} where {_wants(owners[id(ruled)], ruled)}"
                    yield note(message, *turn.place)
            filled = slots_from_entities(told.entities, domain) if isinstance(told, UserTurn) else []
            for each in (told, *filled):
                tracker.apply(each)


def _wants(rule: Rule, step: RuleStep) -> str:
    return (
        f"the rule {rule.name!r} ({_at((rule.source, rule.line))}) {_does(step.action)}. {_TRAINING_REFUSES}"
        " Make them agree, or narrow the rule with a condition."
    )


def _does(action: str) -> str:
    return "waits for the user" if action == LISTEN else f"goes on with {action}"


def _at(place: Place) -> str:
    return f"{place[0]}:{place[1]}"
