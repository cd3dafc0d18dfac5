"""Which training samples are shown with an utterance."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from mtt_tui.engines.llm.labels import PromptExample
from mtt_tui.text.text_index import TextIndex


class Examples:
    def __init__(
        self, every: Sequence[PromptExample], fixed: int, nearest: int, taught: Collection[str]
    ) -> None:
        """`fixed` is for each intent. `taught` are the texts of the samples of a fix that is being tried."""
        well_shown = {each.sample.intent for each in every if each.is_whole}
        usable = [
            each
            for each in every
            if each.is_whole or each.sample.intent not in well_shown or each.sample.text in taught
        ]
        self.left_out = len(every) - len(usable) if fixed or nearest else 0
        # The latest first, since that is where a saved fix is.
        latest = list({each.sample.text: each for each in usable}.values())[::-1]
        self.fixed = _of_each_label(latest, fixed)
        self.pinned = [e for e in latest if e.sample.text in taught and not nearest and e not in self.fixed]
        self.fixed += self.pinned
        shown = {each.sample.text for each in self.fixed}
        self.pool = [each for each in latest if each.sample.text not in shown] if nearest else []
        self._count = min(nearest, len(self.pool))
        self._index = TextIndex([each.sample.text for each in self.pool]) if self.pool else None

    def nearest(self, text: str) -> list[PromptExample]:
        """Those that share a word with it. The nearest is last, beside the utterance."""
        matches = next(self._index.search([text], self._count)) if self._index else []
        return [self.pool[index] for index, _ in reversed(matches)]


def _of_each_label(examples: Sequence[PromptExample], count: int) -> list[PromptExample]:
    """`count` of each intent, taking turns so that none has the last word; then one of any other entity."""
    by_intent: defaultdict[str, list[PromptExample]] = defaultdict(list)
    for each in examples:
        by_intent[each.sample.intent or ""].append(each)
    groups = [group[:count] for _, group in sorted(by_intent.items())]
    turns = range(max(map(len, groups), default=0))
    chosen = [group[turn] for turn in turns for group in groups if turn < len(group)]
    shown = {label for each in chosen for label in each.entities}
    for each in examples if count else ():
        if new := each.entities - shown:
            chosen.append(each)
            shown |= new
    return chosen
