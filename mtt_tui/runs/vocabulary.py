"""The intents and entity names that a truth uses, kept up to date while its rows are edited."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from mtt_tui.model.answers import Answers, Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.verdicts import Verdict

_ROOT_END = re.compile(r"[:.]")


@dataclass(frozen=True, slots=True)
class Shift:
    """What came into use or went out of it."""

    intents: bool
    entity_roots: set[str]

    def touches(self, answers: Answers, verdict: Verdict) -> bool:
        """Whether the case may be judged otherwise."""
        if self.intents and "/" in (verdict.intent or ""):
            return True
        return bool(self.entity_roots) and any(
            _root(entity.name) in self.entity_roots
            for answer in (answers.nlu, answers.nlu_on_text)
            if isinstance(answer, Prediction)
            for entities in (answer.entities, *(reading.entities for reading in answer.ranking))
            for entity in entities or ()
        )


class Vocabulary:
    def __init__(self, cases: Iterable[Case]) -> None:
        self._uses = _uses(cases)

    def swap(self, old: Iterable[Case], new: Iterable[Case]) -> Shift | None:
        """`None` if the same names are in use afterwards."""
        steps, shifted = _uses(new), []
        steps.subtract(_uses(old))
        for name, step in steps.items():
            if step and 0 in (self._uses[name], self._uses[name] + step):
                shifted.append(name)
            self._uses[name] += step
        roots = {_root(name) for kind, name in shifted if kind == "entity"}
        return Shift(any(kind == "intent" for kind, _ in shifted), roots) if shifted else None


def _uses(cases: Iterable[Case]) -> Counter[tuple[str, str]]:
    uses: Counter[tuple[str, str]] = Counter()
    for case in cases:
        if case.intent:
            uses["intent", case.intent] += 1
        for annotation in case.entities or ():
            uses["entity", annotation.name] += 1
    return uses


def _root(name: str) -> str:
    return _ROOT_END.split(name, maxsplit=1)[0]
