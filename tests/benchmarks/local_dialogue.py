"""The local dialogue engine on the public bots: their training stories, then their test stories.

python -m tests.benchmarks.local_dialogue

A training story is ambiguous if, at one of its actions, the same last states lead to another action
in some story, or a rule or the active form calls for another. Exits 1 if any other story fails.
"""

import asyncio
import sys
import time
from collections import defaultdict
from typing import NamedTuple

from mtt_tui.engines.local_dialogue.engine import LocalBot
from mtt_tui.engines.local_dialogue.model import decisions, train_dialogue
from mtt_tui.engines.local_dialogue.rules import compile_rules, first_applying
from mtt_tui.engines.local_nlu.config import DialogueSettings
from mtt_tui.formats.rasa.project import load_bot
from mtt_tui.formats.stories.load import load_stories
from mtt_tui.model.cases import base_intent
from mtt_tui.model.dataset import Bot
from mtt_tui.model.stories import LISTEN, Domain, StoryEvent
from mtt_tui.runs.replay import replay_all
from tests.paths import SHARED_DATA

BOTS = ("public/helpdesk-3x", "public/financial-3x", "public/helpdesk-1x", "public/carbon-bot", "ferry")


class Reproduction(NamedTuple):
    stories: int
    conflicting: int
    overruled: int
    missed: list[str]
    """The unambiguous stories that were not reproduced."""


def bot_in(folder):
    if (folder / "domain.yml").exists():
        return load_bot(folder / "domain.yml", folder / "data")
    # carbon-bot comes without its domain, and a replay must know the forms to let them reject a turn.
    stories = load_stories(folder / "data", training=True)
    events = [step for story in stories.stories for step in story.steps if isinstance(step, StoryEvent)]
    forms = {event.name: () for event in events if event.kind == "active_loop" and event.name}
    return Bot(Domain(forms=forms), stories)


def actions_right(stories, model):
    """For each story, whether each of its predicted actions was right."""
    replays = asyncio.run(replay_all(stories, LocalBot.of(model), e2e=False))
    return [
        [base_intent(story.steps[step.index].name) == step.choice.action for step in replay.steps]
        for story, replay in zip(stories, replays, strict=True)
    ]


def is_overruled(tracker, action, rules):
    if wanted := tracker.form_action():
        return wanted != action
    rule = first_applying(rules, tracker)
    interrupts_form = rule and rule.action == LISTEN and tracker.state.form and rule.patterns[-1].form is None
    return bool(rule and rule.action != action and not interrupts_form)


def reproduction(bot, settings):
    stories, rules = bot.stories.stories, compile_rules(bot.stories.rules, bot.domain)
    actions, users, overruled = defaultdict(set), defaultdict(set), set()
    for number, story in enumerate(stories):
        for tracker, action in decisions(story, bot.domain):
            window = tracker.window(settings.max_history)
            actions[window].add(action)
            users[window].add(number)
            if is_overruled(tracker, action, rules):
                overruled.add(number)
    conflicting = {number for window in actions if len(actions[window]) > 1 for number in users[window]}
    ambiguous = conflicting | overruled
    right = actions_right(stories, train_dialogue(bot, settings))
    missed = [story.name for n, story in enumerate(stories) if n not in ambiguous and not all(right[n])]
    return Reproduction(len(stories), len(conflicting), len(overruled - conflicting), missed)


def report_tests(bot, stories):
    for classifier in (True, False):
        start = time.process_time()
        model = train_dialogue(bot, DialogueSettings(classifier=classifier))
        spent = time.process_time() - start
        right = actions_right(stories, model)
        print(
            f"  test, classifier {'on' if classifier else 'off'}: {sum(map(all, right))} of {len(right)} "
            f"stories, {sum(map(sum, right))} of {sum(map(len, right))} actions; trained in {spent:.2f} s CPU"
        )


def main():
    missed = False
    for name in BOTS:
        folder = SHARED_DATA / "rasa" / name
        bot = bot_in(folder)
        result = reproduction(bot, DialogueSettings())
        clear = result.stories - result.conflicting - result.overruled
        print(
            f"{name}\n  training: {clear - len(result.missed)} of {clear} unambiguous stories reproduced; "
            f"{result.conflicting} more conflict, and {result.overruled} are overruled"
        )
        missed |= bool(result.missed)
        for path in sorted(folder.glob("tests/test_*")):
            report_tests(bot, load_stories(path).stories)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
