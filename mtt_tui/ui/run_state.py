"""An open run, with its workspace and all else that its screens share."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.diagnosis.nearest import Nearest
from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.diagnosis.suspects.find import find_suspects
from mtt_tui.diagnosis.suspects.suspicion import Suspicion
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Case
from mtt_tui.runs.collector import long_lived_objects
from mtt_tui.runs.scored import ScoredRun


class RunState:
    def __init__(self, folder: Path, truth: Path | None = None) -> None:
        """Reads the whole run, so it belongs in a thread."""
        self.run = ScoredRun.load(folder)
        self.run.prepare_for_edits()
        self.workspace = RunWorkspace(self.run, truth)
        self.nearest = Nearest(self.run)
        _ = self.run.training, self.run.parts  # Read now, so that the screens need not find the folder again.
        self.flags = RunOptions()
        """Those that the app was started with, which may hold secrets that the run's engine needs."""
        self.explaining = ""
        """How the search for root causes is going, or why it stopped."""
        self._knowledge: tuple[int, Knowledge] | None = None
        self.suspects: dict[int, list[Suspicion]] = {}
        self.selected: set[int] = set()
        """The cases that the next edit is for, if any."""
        self._suspects_version = -1
        self.on_change: Callable[[Collection[int]], None] = lambda positions: None
        """Told of the cases whose verdict or mark an edit changed."""
        self.on_answers: Callable[[Collection[int]], None] = lambda positions: None
        """Told of the cases that a live run has answered."""

    def intent_names(self, positions: Iterable[int] = ()) -> list[str]:
        """Every intent that is known, with those that the engine gave these cases first."""
        answers = [answer for at in positions if isinstance(answer := self.run.answers[at].nlu, Prediction)]
        given = Counter(answer.intent for answer in answers)
        ranked = (reading.intent for answer in answers[:1] for reading in answer.ranking[:3])
        known = {case.intent for case in self._labelled()} | {v.intent for v in self.run.verdicts if v}
        return [
            name
            for name in (*(n for n, _ in given.most_common()), *ranked, *sorted(filter(None, known)))
            if name
        ]

    def entity_names(self, position: int) -> list[str]:
        """Those that the engine found here come first, then those that the row's intent takes."""
        verdict, intent = self.run.verdicts[position], self.run.cases[position].intent
        found = [
            each.got_name
            for each in (verdict.entities if verdict else ())
            if each.got_name and each.kind.is_error
        ]
        known = {(case.intent != intent, e.label) for case in self._labelled() for e in case.entities or ()}
        return [*found, *(label for _, label in sorted(known))]

    def _labelled(self) -> Iterable[Case]:
        run = self.run
        return chain(run.cases, run.as_run_cases, run.training.samples if run.training else ())

    def knowledge(self) -> Knowledge:
        """Slow for much training data, so it belongs in a thread."""
        if self._knowledge is None or self._knowledge[0] != self.run.version:
            self._knowledge = self.run.version, Knowledge(self.run, self.nearest)
        return self._knowledge[1]

    def update_suspects(self) -> dict[int, list[Suspicion]]:
        """Slow for a large run, so it belongs in a thread."""
        version = self.run.version
        if version != self._suspects_version:
            with long_lived_objects():
                self.suspects, self._suspects_version = find_suspects(self.run, self.nearest), version
        return self.suspects
