"""Learns a dialogue model from a bot's rules and stories."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from mtt_tui.engines.conversation import REJECTED, slots_from_entities
from mtt_tui.engines.local_dialogue.classifier import train_classifier
from mtt_tui.engines.local_dialogue.model import DialogueModel
from mtt_tui.engines.local_dialogue.rules import compile_rules
from mtt_tui.engines.local_dialogue.settings import DialogueSettings
from mtt_tui.engines.local_dialogue.states import Tracker, Window, action_name
from mtt_tui.model.dataset import Bot
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Story, StoryEvent, UserTurn


def train_dialogue(bot: Bot, settings: DialogueSettings) -> DialogueModel:
    memory: defaultdict[Window, Counter[str]] = defaultdict(Counter)
    for story in bot.stories.stories:
        for tracker, action in decisions(story, bot.domain):
            memory[tracker.window(settings.max_history)][action] += 1
    rules = compile_rules(bot.stories.rules, bot.domain)
    classifier = train_classifier(memory) if settings.classifier else None
    return DialogueModel(bot.domain, settings, rules, dict(memory), classifier)


def decisions(story: Story, domain: Domain) -> Iterator[tuple[Tracker, str]]:
    """Each action that a form does not decide alone, with the tracker as a replay has it just before."""
    tracker = Tracker(domain)
    for index, step in enumerate(story.steps):
        if isinstance(step, BotAction) and index > 0:
            action, wanted = action_name(step), tracker.form_action()
            if wanted != action:
                if wanted not in (None, LISTEN):
                    tracker.apply(StoryEvent(REJECTED, wanted))
                yield tracker, action
        tracker.apply(step)
        if isinstance(step, UserTurn):
            for event in slots_from_entities(step.entities, domain):
                tracker.apply(event)
