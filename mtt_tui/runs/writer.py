"""Gets answers to disk as they arrive."""

import sqlite3
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Self

from mtt_tui.model.answers import Answer, Stage
from mtt_tui.model.errors import InputError
from mtt_tui.runs import codec
from mtt_tui.runs.database import connect
from mtt_tui.runs.record import Activity
from mtt_tui.runs.store import AnswerRow, answer_row

SECONDS_BETWEEN_COMMITS = 0.1


class AnswerWriter:
    """Commits from a thread of its own, so that an engine that blocks the event loop delays nothing."""

    def __init__(self, folder: Path, activity: Callable[[], Activity]) -> None:
        self._folder = folder
        self._activity = activity
        self._queue: deque[AnswerRow] = deque()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._commit_until_closed, name="run writer")
        self._error: InputError | None = None

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._thread.join()
        if self._error:
            raise self._error

    def add(self, position: int, stage: Stage, answer: Answer) -> None:
        if self._error:
            raise self._error
        self._queue.append(answer_row(position, stage, answer))

    def _commit_until_closed(self) -> None:
        try:
            with connect(self._folder) as connection:
                with connection:
                    connection.execute("DELETE FROM meta WHERE name = 'summary'")
                while True:
                    self._commit(connection)
                    if self._closing.wait(SECONDS_BETWEEN_COMMITS):
                        return self._commit(connection)
        except InputError as error:
            self._error = error

    def _commit(self, connection: sqlite3.Connection) -> None:
        activity = codec.encode(self._activity())
        rows = [self._queue.popleft() for _ in range(len(self._queue))]
        with connection:
            # As in `Answers.plus`: a new ASR answer outdates the case's other answers.
            recognised = [row[:1] for row in rows if row[1] == Stage.ASR]
            connection.executemany("DELETE FROM answers WHERE position = ?", recognised)
            # Many rows to a statement: each statement has to win the GIL back from a busy engine.
            for start in range(0, len(rows), 200):
                chunk = rows[start : start + 200]
                slots = ",".join(["(?, ?, ?, ?)"] * len(chunk))
                values = [value for row in chunk for value in row]
                connection.execute(
                    f"REPLACE INTO answers (position, stage, data, raw) VALUES {slots}", values
                )
            connection.execute(
                "INSERT INTO meta VALUES ('activity', ?1)"
                " ON CONFLICT (name) DO UPDATE SET data = ?1 WHERE data != ?1",
                (activity,),
            )
