"""What the kinds of root cause test with: one failure under probing, and the failures that probes left."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from random import Random

from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.diagnosis.root_causes.knowledge import SIGNIFICANCE, Knowledge
from mtt_tui.diagnosis.symptoms.ranking import chance_of_excess
from mtt_tui.model.answers import Prediction
from mtt_tui.model.verdicts import Verdict
from mtt_tui.scoring.readings import chosen_reading

Ask = Callable[[str], Awaitable[Prediction]]

CONTROLS = 4
"""How many harmless changes are tried. A word or a value is blamed only where those do not help."""
LEAST_RATIO = 1.5
MOST_COMPARED = 4000


class Examination:
    """Asks the engine about changed copies of one failure, and keeps what the kinds learn of it."""

    def __init__(self, knowledge: Knowledge, position: int, ask: Ask) -> None:
        self.position, self.ask, self._rules = position, ask, knowledge.run.rules
        self.copy, self.verdict = knowledge.copy(position), knowledge.verdicts[position]
        self.passing: list[str] = []
        """The changed texts that passed."""
        self.controls_passed = 0
        self.mended: tuple[int, ...] = ()
        """The indexes of the wrong entities that come right with known values in place of their new ones."""

    @property
    def is_steady(self) -> bool:
        """Whether harmless changes leave it wrong, so that a change which helps means something."""
        return self.controls_passed <= 1

    @property
    def least_changed(self) -> str:
        return min(self.passing, key=lambda text: abs(len(text) - len(self.copy.text)), default="")

    async def judged(self, copy: Copy) -> Verdict:
        verdict = chosen_reading(copy.case, await self.ask(copy.text), self._rules).verdict()
        if verdict.is_pass:
            self.passing.append(copy.text)
        return verdict

    async def passes(self, copy: Copy) -> bool:
        return (await self.judged(copy)).is_pass

    async def count_passes(self, copies: Iterable[Copy]) -> int:
        return sum([await self.passes(copy) for copy in copies])


class Unproven:
    """The failures with no proven root cause, beside a sample of the passes to compare them with."""

    def __init__(self, knowledge: Knowledge, mended: Mapping[int, Collection[int]]) -> None:
        self._has_training, self.mended = bool(knowledge.run.training), mended
        """By position, `Examination.mended` of each."""
        share = min(1, MOST_COMPARED / (len(knowledge.verdicts) or 1))
        failures = len(knowledge.verdicts) - len(knowledge.passes)
        self._passes = Random(0).sample(knowledge.passes, round(len(knowledge.passes) * share))
        self._failures = list(mended)[: round(failures * share)]

    def fail_more_with(self, trait: Callable[[int], object]) -> bool:
        """Whether cases with a trait fail clearly more often. The trait must not depend on the answer.

        Only the unproven failures count: the others would lend weight to any trait that goes with their own
        root cause.
        """
        if not self._has_training:
            return False
        failed, passed = self._failures, self._passes
        failed_with, passed_with = (sum(bool(trait(at)) for at in cases) for cases in (failed, passed))
        having, total = failed_with + passed_with, len(failed) + len(passed)
        clearly = failed_with * (total - having) >= LEAST_RATIO * (len(failed) - failed_with) * having
        return clearly and chance_of_excess(failed_with, having, len(failed), total) < SIGNIFICANCE
