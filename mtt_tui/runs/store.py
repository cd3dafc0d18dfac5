"""Creating a run's folder, getting its answers to disk as they arrive, and reading it back meanwhile."""

import json
import sqlite3
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answer, Answers, NoAnswer, Stage
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.summary import Overview
from mtt_tui.runs import codec
from mtt_tui.runs.database import FILE_NAME, SCHEMA, connect, explained_errors, open_database
from mtt_tui.runs.record import Activity, RunRecord, Training
from mtt_tui.text.secrets import redact, redact_json

# A reader holds up the writer's commit, so it reads in short spells.
ROWS_PER_READ = 2000

AnswerRow = tuple[int, str, str, str | None]
"""As stored: the case's position, the stage, the answer, and the raw answer."""
_QUERY = """SELECT position, raw FROM answers WHERE stage = ? AND instr(raw, '"extractor"')"""
SECONDS_BETWEEN_COMMITS = 0.1


def answer_row(position: int, stage: Stage, answer: Answer) -> AnswerRow:
    if isinstance(answer, NoAnswer):
        return position, stage.value, codec.encode(replace(answer, reason=redact(answer.reason))), None
    if answer.warnings:
        answer = replace(answer, warnings=tuple(map(redact, answer.warnings)))
    raw = None if answer.raw is None else codec.encode(redact_json(answer.raw))
    return position, stage.value, codec.encode(answer), raw


def answer_rows(by_position: Iterable[Answers]) -> Iterator[AnswerRow]:
    for position, answers in enumerate(by_position):
        for stage, answer in ((Stage.ASR, answers.asr), (Stage.NLU, answers.nlu)):
            if answer:
                yield answer_row(position, stage, answer)


@dataclass(frozen=True, slots=True)
class StoredAnswer:
    id: int
    """Grows with every answer written."""
    position: int
    stage: Stage
    answer: Answer


class RunStore:
    def __init__(self, folder: Path, in_memory: Mapping[int, Answer] | None = None) -> None:
        """`in_memory` has, by position, NLU answers that its writer still holds."""
        self.folder, self._in_memory = folder, in_memory or {}

    def create(
        self,
        record: RunRecord,
        cases: Sequence[Case],
        parts: Sequence[str] = (),
        answers: Iterable[AnswerRow] = (),
    ) -> None:
        """Write `run.db` under another name first, so that nobody ever sees half of one."""
        draft = self.folder / f"{FILE_NAME}.new"
        draft.unlink(missing_ok=True)
        with explained_errors(draft), closing(open_database(draft, "rwc")) as connection, connection:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.executescript(SCHEMA)
            connection.execute("INSERT INTO meta VALUES ('record', ?)", (codec.encode(record),))
            connection.executemany(
                "INSERT INTO cases (position, part, key, data) VALUES (?, ?, ?, ?)",
                (
                    (p, parts[p] if parts else "", case.key, codec.encode(case))
                    for p, case in enumerate(cases)
                ),
            )
            connection.executemany(
                "INSERT INTO answers (position, stage, data, raw) VALUES (?, ?, ?, ?)", answers
            )
        draft.rename(self.folder / FILE_NAME)

    def record(self) -> RunRecord:
        with self.decoding():
            return codec.decode_record(self._meta("record") or "")

    def activity(self) -> Activity:
        text = self._meta("activity")
        with self.decoding():
            return codec.decode_activity(text) if text else Activity()

    def summary(self) -> Overview | None:
        """The summary as it stood when the last writer ended, if one ended in good order."""
        summary: Overview | None = self.load("summary")
        return summary

    def training(self) -> Training | None:
        text = self._meta("training")
        with self.decoding():
            return codec.decode_training(text) if text else None

    def load(self, name: str) -> Json:
        """What `save` stored under `name`, as plain JSON; `None` if nothing."""
        text = self._meta(name)
        with self.decoding():
            return json.loads(text) if text else None

    def save(self, name: str, value: object) -> None:
        with connect(self.folder) as connection, connection:
            connection.execute("REPLACE INTO meta VALUES (?, ?)", (name, codec.encode(value)))

    def cases(self) -> list[Case]:
        query = "SELECT position, data FROM cases WHERE position > ? ORDER BY position"
        with self.decoding():
            return [codec.decode_case(data) for _, data in self._rows_after(-1, query)]

    def parts(self) -> list[str]:
        query = "SELECT position, part FROM cases WHERE position > ? ORDER BY position"
        return [part for _, part in self._rows_after(-1, query)]

    def answer_rows(self) -> Iterator[AnswerRow]:
        query = "SELECT id, position, stage, data, raw FROM answers WHERE id > ? ORDER BY id"
        return (row[1:] for row in self._rows_after(0, query))

    def answers_after(self, last_id: int) -> Iterator[StoredAnswer]:
        query = "SELECT id, position, stage, data FROM answers WHERE id > ? ORDER BY id"
        with self.decoding():
            for answer_id, position, stage_name, data in self._rows_after(last_id, query):
                stage = Stage(stage_name)
                answer = self._in_memory.get(position) or codec.decode_answer(stage, data)
                yield StoredAnswer(answer_id, position, stage, answer)

    def answers(self) -> dict[int, Answers]:
        found: dict[int, Answers] = {}
        for stored in self.answers_after(0):
            found[stored.position] = found.get(stored.position, Answers()).plus(stored.stage, stored.answer)
        return found

    def raw_answers(self, position: int) -> dict[str, Json]:
        """By stage: what the engine sent, or our own record of the answer if it sent nothing else."""
        with connect(self.folder) as connection, self.decoding():
            query = "SELECT stage, coalesce(raw, data) FROM answers WHERE position = ? ORDER BY id"
            return {stage: json.loads(raw) for stage, raw in connection.execute(query, (position,))}

    def decoding(self) -> AbstractContextManager[None]:
        damaged = "The run is damaged: a record cannot be read. Restore a copy, or run again."
        return codec.readable(damaged, self.folder / FILE_NAME)

    def _meta(self, name: str) -> str | None:
        with connect(self.folder) as connection:
            row = connection.execute("SELECT data FROM meta WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def _rows_after(self, last: int, query: str) -> Iterator[Any]:
        with connect(self.folder) as connection:
            while rows := connection.execute(f"{query} LIMIT {ROWS_PER_READ}", (last,)).fetchall():
                yield from rows
                last = rows[-1][0]


def raw_entities(folder: Path) -> dict[int, Json]:
    """By position, for the NLU answers that name an extractor."""
    with connect(folder) as connection:
        answers = ((position, json.loads(raw)) for position, raw in connection.execute(_QUERY, (Stage.NLU,)))
        return {position: raw.get("entities") for position, raw in answers if isinstance(raw, dict)}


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
