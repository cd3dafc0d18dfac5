"""Questions about changed copies of cases. Their answers are kept apart from the scored ones."""

import os
import time
from pathlib import Path
from typing import Protocol, Self

from mtt_tui.engines.base import DialogueEngine, NluEngine
from mtt_tui.engines.gate import Gate
from mtt_tui.engines.meter import BudgetSpent
from mtt_tui.model.answers import NoAnswer, Prediction, Stage
from mtt_tui.model.errors import EngineChanged
from mtt_tui.runs import codec
from mtt_tui.runs.database import connect
from mtt_tui.runs.repeats import REPEATS
from mtt_tui.runs.store import SECONDS_BETWEEN_COMMITS, RunStore, answer_row

PROBED = ("explanation", "robustness", REPEATS)
"""The names under which a run stores what its probes and repeats showed."""
# A reader of format 1 that knows no probes passes this table over.
_TABLE = "CREATE TABLE IF NOT EXISTS probes (text BLOB PRIMARY KEY, data TEXT NOT NULL)"


class Unanswered(Exception):
    """The engine gave no answer to a probe, or the budget is spent."""


def stored_probes(store: RunStore) -> dict[str, Prediction]:
    with connect(store.folder) as connection, store.decoding():
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'probes'").fetchone():
            return {}
        rows = connection.execute("SELECT text, data FROM probes").fetchall()
        answers = (
            (text.decode(errors="surrogatepass"), codec.decode_answer(Stage.NLU, d)) for text, d in rows
        )
        return {text: answer for text, answer in answers if isinstance(answer, Prediction)}


def forget_probes(folder: Path) -> None:
    """For when another model answers in this run."""
    with connect(folder) as connection, connection:
        connection.execute("DROP TABLE IF EXISTS probes")
        connection.executemany("DELETE FROM meta WHERE name = ?", zip(PROBED))


class Watch(Protocol):
    """Either method may raise `EngineChanged`, and the new probes are then dropped."""

    async def before_asking(self) -> None: ...

    async def look_at(self, answer: Prediction) -> None: ...


class Prober:
    """Asks about no text twice, so a search that is made again goes on where it stopped."""

    def __init__(
        self, store: RunStore, gate: Gate[NluEngine] | Gate[DialogueEngine], watch: Watch | None
    ) -> None:
        self.answers = stored_probes(store)
        self.concurrency = gate.concurrency
        self.error: str | None = None
        """Why the engine last gave no answer."""
        self._folder, self._gate, self._watch = store.folder, gate, watch
        self._new: list[bytes] = []
        self._unsaved: list[tuple[bytes, str]] = []
        self._saved_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._save()
        if isinstance(error, EngineChanged) and self._new and os.access(self._folder, os.W_OK):
            with connect(self._folder) as connection, connection:
                connection.executemany("DELETE FROM probes WHERE text = ?", zip(self._new))

    async def ask(self, text: str) -> Prediction:
        if text in self.answers:
            return self.answers[text]
        if self._watch:
            await self._watch.before_asking()
        try:
            answer = await self._gate.ask(lambda engine: engine.interpret(text))
            if isinstance(answer, NoAnswer):
                self.error = answer.reason
                raise Unanswered
            if self._watch:
                await self._watch.look_at(answer)
        except BudgetSpent:
            raise Unanswered from None
        self.answers[text] = answer
        self._new.append(key := text.encode(errors="surrogatepass"))
        self._unsaved.append((key, answer_row(0, Stage.NLU, answer)[2]))
        if time.monotonic() - self._saved_at > SECONDS_BETWEEN_COMMITS:
            self._save()
        return answer

    def _save(self) -> None:
        rows, self._unsaved = self._unsaved, []
        if rows and os.access(self._folder, os.W_OK):
            with connect(self._folder) as connection, connection:
                connection.execute(_TABLE)
                connection.executemany("REPLACE INTO probes VALUES (?, ?)", rows)
        self._saved_at = time.monotonic()
