"""Which case of one run is which of another."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence

from mtt_tui.model.cases import Case
from mtt_tui.model.stories import BotAction, Step, UserTurn

Pair = tuple[int, int]
"""A case's position in the earlier run, then in the later one."""


def pair_cases(before: Sequence[Case], after: Sequence[Case]) -> list[Pair]:
    """By text, clip and speaker, in the later run's order.

    Repeats of one utterance pair by their labels first, so that reordering them changes nothing.
    """
    keys: tuple[Callable[[Case], Hashable], ...] = (_utterance,)
    if any(case.occurrence for cases in (before, after) for case in cases):
        keys = (lambda case: (_utterance(case), _truth(case)), _utterance)
    partners: dict[int, int] = {}
    for key in keys:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for old in unpaired(before, partners.values()):
            waiting[key(before[old])].append(old)
        for new in unpaired(after, partners):
            if candidates := waiting.get(key(after[new])):
                partners[new] = candidates.popleft()
    return [(partners[new], new) for new in sorted(partners)]


def unpaired(cases: Sequence[Case], taken: Iterable[int]) -> list[int]:
    return sorted(set(range(len(cases))).difference(taken))


def _utterance(case: Case) -> Hashable:
    return case.text, case.audio, case.speaker


def _truth(case: Case) -> Hashable:
    return tuple(map(_step_truth, case.story.steps)) if case.story else _labels(case)


def _step_truth(step: Step) -> Hashable:
    """Without its line, so that a story may move."""
    if isinstance(step, UserTurn):
        return step.text, _labels(step)
    return step.name if isinstance(step, BotAction) else (step.kind, step.name, repr(step.value), step.bare)


def _labels(case: Case | UserTurn) -> Hashable:
    """The labels, whatever the order of the entities and of their fields."""
    mentions = (
        json.dumps(
            [each.label, each.value, each.literal, each.canonical, each.formatted_literal], sort_keys=True
        )
        for each in case.entities or ()
    )
    return case.intent, case.entities is None, *sorted(mentions)


def same_truth(old: Case, new: Case) -> bool:
    return (old.intent, old.entities, old.story) == (new.intent, new.entities, new.story) or _truth(
        old
    ) == _truth(new)
