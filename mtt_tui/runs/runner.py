"""Asks the engines about each case and stores the answers. It never scores."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import AsrEngine, DialogueEngine, NluEngine
from mtt_tui.engines.gate import Gate
from mtt_tui.formats.audio.flaws import Flaw, find_flaw, stops_short
from mtt_tui.formats.table.recorded import heard_in
from mtt_tui.model.answers import Answer, Answers, NoAnswer, Prediction, Stage, Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import TRANSCRIBED, Case
from mtt_tui.model.errors import EngineUnusable, InputError
from mtt_tui.model.modes import Mode
from mtt_tui.runs.clips import as_heard, recorded_clip
from mtt_tui.runs.record import Activity
from mtt_tui.runs.stages import heard_speech, next_stage
from mtt_tui.runs.store import AnswerWriter
from mtt_tui.text.secrets import redact

log = logging.getLogger(__name__)

T = TypeVar("T")
ASKED_ALONE = 40
"""So many cases come before the first batch, since a share of a batch's time is no latency."""


@dataclass(frozen=True, slots=True)
class Task:
    position: int
    case: Case
    kept: Answers = Answers()  # noqa: RUF009
    """Answers from before, which are not asked for again."""
    on_text: Prediction | None = None
    """An earlier answer to the transcription, for whichever stage turns out to need one."""


async def gathered(work: Iterable[Coroutine[None, None, T]]) -> list[T]:
    """Runs them at once. The first error ends them all, and is raised as it is."""
    tasks = list(map(asyncio.create_task, work))
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def run_workers(work: Callable[[], Coroutine[None, None, None]], count: int) -> None:
    await gathered(work() for _ in range(count))


class Runner:
    def __init__(self, spec: RunSpec, nlu: NluEngine | None, asr: AsrEngine | None) -> None:
        self._spec = spec
        self._nlu = Gate(nlu) if nlu else None
        self._asr = asr and Gate(asr)
        self.batched: dict[int, Prediction] = {}
        """By position, the answers that came in batches, which spares the reports reading them back."""
        self.before_storing: list[Callable[[int, Stage, Answer], Awaitable[None]]] = []
        """Each is shown every new answer, by its case's position, and may raise to keep it out."""
        self._going = asyncio.Event()
        self._asking: dict[int, Stage] = {}
        self._done = self._total = 0
        self._seconds_before_pause = 0.0
        self._going_since: float | None = None

    @property
    def concurrency(self) -> int:
        return max(gate.concurrency for gate in (self._nlu, self._asr) if gate)

    @property
    def nlu_gate(self) -> Gate[NluEngine] | Gate[DialogueEngine] | None:
        """Of whatever interprets a text."""
        return self._nlu

    def pause(self, paused: bool) -> None:
        """Requests under way finish; no new case starts."""
        self._seconds_before_pause = self._seconds()
        self._going_since = None if paused else time.monotonic()
        if paused:
            self._going.clear()
        else:
            self._going.set()

    def activity(self) -> Activity:
        paused = not self._going.is_set()
        return Activity(paused, self._asking.copy(), self._done, self._total, round(self._seconds(), 3))

    async def run(self, tasks: Sequence[Task], folder: Path) -> None:
        """Raises `EngineUnusable` if an engine cannot go on. What was answered until then is stored."""
        tasks = [task for task in tasks if not task.case.is_unchecked]
        self._total = len(tasks)
        self.pause(False)
        queue = iter(tasks)
        with AnswerWriter(folder, self.activity) as writer:
            try:
                await run_workers(lambda: self._work(queue, writer), self.concurrency)
            finally:
                self._asking.clear()

    def _seconds(self) -> float:
        since = self._going_since
        return self._seconds_before_pause + (time.monotonic() - since if since else 0)

    async def _work(self, queue: Iterator[Task], writer: AnswerWriter) -> None:
        most = self._nlu.batch_size if self._nlu and self._spec.mode is Mode.NLU else 1
        most = 1 if self.before_storing else most
        while batch := list(islice(queue, size := most if self._done >= ASKED_ALONE else 1)):
            # An engine that answers without awaiting would otherwise starve signals and progress.
            await asyncio.sleep(0)
            await self._going.wait()
            for task in await self._ask_at_once(batch, writer) if size > 1 else batch:
                await self._perform(task, writer)

    async def _ask_at_once(self, batch: list[Task], writer: AnswerWriter) -> list[Task]:
        """Gives the tasks that are left: all of them after a fault, so that it costs only its own case."""
        assert self._nlu
        worded = [task for task in batch if task.case.text.strip()]
        answers = await self._nlu.ask(
            lambda engine: engine.interpret_all([task.case.text for task in worded])
        )
        if isinstance(answers, NoAnswer):
            return batch
        for task, answer in zip(worded, answers, strict=True):
            writer.add(task.position, Stage.NLU, answer)
            if answer.raw is None and not answer.warnings:
                self.batched[task.position] = answer
        self._done += len(worded)
        return [task for task in batch if not task.case.text.strip()]

    async def _perform(self, task: Task, writer: AnswerWriter) -> None:
        answers = task.kept
        while stage := next_stage(task.case, answers, self._spec):
            self._asking[task.position] = stage
            try:
                answer = await self.ask(stage, task, answers)
            except EngineUnusable as error:
                writer.add(task.position, stage, NoAnswer(redact(str(error))))
                raise
            if isinstance(answer, NoAnswer):
                log.warning("line %d: no %s answer: %s", task.case.line, stage, answer.reason)
            for look in self.before_storing:
                await look(task.position, stage, answer)
            writer.add(task.position, stage, answer)
            answers = answers.plus(stage, answer)
        self._asking.pop(task.position, None)
        self._done += 1

    async def ask_anew(self, task: Task) -> Answers:
        """Asks again for the answers that decide a case's verdict, and stores nothing."""
        answers, spec = Answers(), replace(self._spec, blame=False)
        while stage := next_stage(task.case, answers, spec):
            answers = answers.plus(stage, await self.ask(stage, task, answers))
        return answers

    async def ask(self, stage: Stage, task: Task, answers: Answers) -> Answer:
        case = task.case
        if stage is Stage.ASR:
            return await self._recognise(case)
        heard = heard_speech(answers, self._spec) if stage is Stage.NLU else None
        text = heard.text if heard else case.text
        if not text.strip():
            return Prediction("", None)
        if task.on_text and text == case.text and not (heard and heard.handoff):
            return task.on_text
        assert self._nlu
        return await self._nlu.ask(lambda engine: engine.interpret(text, heard))

    async def _recognise(self, case: Case) -> Transcript | NoAnswer:
        assert self._asr and self._spec.asr
        if self._spec.asr.kind == TRANSCRIBED:
            return heard_in(case, self._spec.asr.target or TRANSCRIBED)
        try:
            clip, flaw = await asyncio.to_thread(self._examined_clip, case)
        except InputError as error:
            return NoAnswer(str(error))
        answer = await self._asr.ask(lambda engine: engine.recognise(clip, case.speaker), clip.seconds)
        if isinstance(answer, Transcript):
            if not (flaw or self._spec.voice or self._spec.condition) and stops_short(
                clip, case.text, answer
            ):
                flaw = Flaw.CUT_OFF
            return replace(answer, warnings=clip.warnings + answer.warnings, flaw=flaw)
        return answer

    def _examined_clip(self, case: Case) -> tuple[Clip, Flaw | None]:
        """The clip and its flaw. A synthetic or degraded clip is so on purpose, and has none."""
        recorded = recorded_clip(self._spec, case)
        return as_heard(self._spec, recorded), None if self._spec.voice else find_flaw(recorded, case.text)
