"""A run laid out for triage: what its screens share."""

from collections.abc import Callable, Collection
from pathlib import Path

from mtt_tui.runs.collector import long_lived_objects
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.triage.editing.editor import Editor
from mtt_tui.triage.nearest import Nearest
from mtt_tui.triage.suspects import Suspicion, find_suspects


class Desk:
    def __init__(self, folder: Path, truth: Path | None = None) -> None:
        """Reads the whole run, so it belongs in a thread."""
        self.run = ScoredRun.load(folder)
        self.run.prepare_for_edits()
        self.editor = Editor(self.run, truth)
        self.nearest = Nearest(self.run)
        self.suspects: dict[int, list[Suspicion]] = {}
        self._suspects_version = -1
        self.on_change: Callable[[Collection[int]], None] = lambda positions: None
        """Told of the cases whose verdict or mark an edit changed."""

    def update_suspects(self) -> dict[int, list[Suspicion]]:
        """Slow for a large run, so it belongs in a thread."""
        version = self.run.version
        if version != self._suspects_version:
            with long_lived_objects():
                self.suspects, self._suspects_version = find_suspects(self.run, self.nearest), version
        return self.suspects
