"""The training samples that are most like a case."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from mtt_tui.model.cases import Case
from mtt_tui.model.outcomes import Status

if TYPE_CHECKING:
    from mtt_tui.runs.scored import ScoredRun
    from mtt_tui.text.text_index import TextIndex

FORMAT = 1
NEIGHBOURS = 5
MOST_STORED = 5000
_STORED_AS = "nearest"

_Matches = dict[str, list[tuple[int, float]]]
"""By text, which survives an edit of the labels: each sample's index in the training data, and similarity."""


@dataclass(frozen=True, slots=True)
class Neighbour:
    sample: Case
    similarity: float
    """From 0 to 1, which is for the same words."""


class Nearest:
    """Reads what was stored with the run, and works out the rest when asked. Keep one for each open run."""

    def __init__(self, run: "ScoredRun") -> None:
        self._run = run

    def of(self, position: int) -> list[Neighbour]:
        """Nearest first. Empty without training data, or if no sample shares a word."""
        self.prepare([position])
        matches = self._matches.get(self._run.cases[position].text, ())
        return [Neighbour(self._samples[index], similarity) for index, similarity in matches]

    def prepare(self, positions: Iterable[int]) -> None:
        """Search for many cases at once, which is much quicker than one by one."""
        texts = dict.fromkeys(self._run.cases[position].text for position in positions)
        wanted = [text for text in texts if text not in self._matches]
        if wanted and self._samples:
            self._matches.update(dict(zip(wanted, self._index.search(wanted, NEIGHBOURS), strict=True)))

    def save(self) -> None:
        if self._matches:
            self._run.store.save(_STORED_AS, {"format": FORMAT, "texts": self._matches})

    @property
    def _samples(self) -> tuple[Case, ...]:
        return self._run.training.samples if self._run.training and self._run.rules.mode.uses_nlu else ()

    @cached_property
    def _matches(self) -> _Matches:
        stored = self._run.store.load(_STORED_AS)
        # Another format need not be refused: the training data gives the same answers again.
        return dict(stored["texts"]) if stored and stored.get("format") == FORMAT else {}

    @cached_property
    def _index(self) -> "TextIndex":
        from mtt_tui.text.text_index import TextIndex

        return TextIndex([sample.text for sample in self._samples])


def store_nearest(run: "ScoredRun") -> None:
    """Keep the nearest samples of the failed cases with the run, as far as anybody will page."""
    nearest = Nearest(run)
    failed = (p for p, verdict in enumerate(run.verdicts) if verdict and verdict.status is Status.FAILED)
    nearest.prepare(islice(failed, MOST_STORED))
    nearest.save()
