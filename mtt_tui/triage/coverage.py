"""Which of the bot's intents and actions the test stories reach."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mtt_tui.model.cases import base_intent
from mtt_tui.model.stories import LISTEN, BotAction, UserTurn
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.triage.asked import Positions


@dataclass(frozen=True, slots=True)
class Coverage:
    """Every name of the domain, with the stories that expect it, whether they pass or not."""

    intents: dict[str, Positions]
    actions: dict[str, Positions]

    @property
    def untested_intents(self) -> list[str]:
        return [name for name, positions in self.intents.items() if not positions]

    @property
    def untested_actions(self) -> list[str]:
        return [name for name, positions in self.actions.items() if not positions]


def coverage(run: ScoredRun) -> Coverage | None:
    """`None` unless it is a story run that knows the bot's domain."""
    domain = run.domain
    if not domain:
        return None
    intents: dict[str, set[int]] = defaultdict(set)
    actions: dict[str, set[int]] = defaultdict(set)
    for position, case in enumerate(run.cases):
        for step in case.story.steps if case.story else ():
            if isinstance(step, UserTurn) and step.intent:
                intents[step.intent].add(position)
                intents[base_intent(step.intent)].add(position)
            elif isinstance(step, BotAction) and step.name != LISTEN:
                actions[step.name].add(position)
                actions[base_intent(step.name)].add(position)
    # The user who asks `faq/pets` is answered by `utter_faq/pets`, though the story says only `utter_faq`.
    for intent in (name for name in intents if "/" in name):
        actions[f"utter_{intent}"] |= intents[intent] & actions[f"utter_{base_intent(intent)}"]
    return Coverage(
        _reached(domain["intents"], intents), _reached(set(domain["actions"]) - {LISTEN}, actions)
    )


def _reached(names: Iterable[str], found: Mapping[str, set[int]]) -> dict[str, Positions]:
    return {name: tuple(sorted(found.get(name, ()))) for name in sorted(names)}
