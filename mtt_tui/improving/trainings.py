"""Training on changed data, and asking the model. Answers are kept in the run, so none is asked for twice."""

import asyncio
import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from operator import methodcaller
from typing import Self

from mtt_tui.engines.base import EngineContext, no_progress
from mtt_tui.engines.gate import Gate
from mtt_tui.engines.local_nlu.config import ALGORITHM_VERSION
from mtt_tui.engines.registry import opened
from mtt_tui.engines.training import ConfigTrainer, Trainer
from mtt_tui.experiments.cell_runner import local_jobs
from mtt_tui.experiments.executors import Failure, ProcessExecutor
from mtt_tui.experiments.nlu.study import NluWork
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answer, NoAnswer, Prediction, Stage
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import EngineUnusable
from mtt_tui.runs import codec
from mtt_tui.runs.runner import gathered, run_workers
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.secrets import redact
from mtt_tui.version import __version__

_READINGS_KEPT = 3
ByText = dict[str, Prediction | NoAnswer]


class Kept:
    """One engine's answers, by what was asked. Leaving stores them, however it comes about."""

    def __init__(self, run: ScoredRun, stage: Stage, *deciding: object) -> None:
        """`deciding` is all that makes this engine differ from the others that are tried."""
        digest = hashlib.sha256(codec.encode([__version__, stage, *deciding]).encode()).hexdigest()
        self._run, self._name, self._is_new = run, f"trial {digest[:24]}", False
        with run.store.decoding():
            stored = run.store.load(self._name) or {}
            self.answers: dict[str, Json] = {key: codec.decode_answer(stage, a) for key, a in stored.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._is_new and os.access(self._run.folder, os.W_OK):
            usable = ((key, each) for key, each in self.answers.items() if not isinstance(each, NoAnswer))
            self._run.store.save(self._name, {key: codec.encode(each) for key, each in usable})

    def add(self, key: str, answer: Answer) -> None:
        if isinstance(answer, Prediction):
            readings = _READINGS_KEPT if self._run.rules.options.n_best == 1 else None
            answer = replace(answer, ranking=answer.ranking[:readings], tokens=None)
        self.answers[key] = answer if isinstance(answer, NoAnswer) else replace(answer, warnings=())
        self._is_new = True


class Trainings(AbstractAsyncContextManager["Trainings"]):
    """Configs train in worker processes, as many at once as the machine has room for."""

    def __init__(self, run: ScoredRun, trainer: Trainer, on_done: Callable[[], None] = lambda: None) -> None:
        """`trainer` is the one that needs the most memory."""
        self._run, self._on_done = run, on_done
        self._executors = [ProcessExecutor() for _ in range(local_jobs(trainer.bytes_needed))]
        self._free = asyncio.Queue[ProcessExecutor]()
        self._one_engine = asyncio.Lock()
        for executor in self._executors:
            self._free.put_nowait(executor)

    async def __aexit__(self, *exception: object) -> None:
        await gathered(asyncio.to_thread(executor.close) for executor in self._executors)

    async def answers(self, trainer: Trainer, data: Dataset, texts: Sequence[str]) -> ByText:
        """Raises `MttError` if it cannot be trained."""
        samples = [(case.text, case.intent, case.entities) for case in data.cases]
        pipeline, own = trainer.pipeline, self._run.record.nlu
        deciding = (pipeline.kind, pipeline.text, own and own.model, ALGORITHM_VERSION, data.language)
        with Kept(self._run, Stage.NLU, *deciding, data.lexicon, samples) as kept:
            kept.answers |= {text: Prediction("", None) for text in texts if not text.strip()}
            if missing := [text for text in dict.fromkeys(texts) if text not in kept.answers]:
                ask = self._in_worker if isinstance(trainer, ConfigTrainer) else self._here
                await ask(trainer, data, missing, kept)
        self._on_done()
        return kept.answers

    async def _in_worker(self, trainer: Trainer, data: Dataset, texts: Sequence[str], kept: Kept) -> None:
        work = NluWork(replace(trainer.pipeline, engine=None), data, tuple(texts), trainer.access)
        executor = await self._free.get()
        try:
            outcome = await executor.run(work, no_progress)
        finally:
            self._free.put_nowait(executor)
        if isinstance(outcome, Failure):
            raise EngineUnusable(redact(outcome.reason))
        for text, answer in zip(texts, outcome.answers, strict=True):
            kept.add(text, answer)

    async def _here(self, trainer: Trainer, data: Dataset, texts: Sequence[str], kept: Kept) -> None:
        """In this process, where its requests are counted, and each answer is kept as it arrives."""
        engine, queue = trainer.engine(EngineContext(data.language, data)), iter(texts)

        async def work() -> None:
            for text in queue:
                await asyncio.sleep(0)
                kept.add(text, await gate.ask(methodcaller("interpret", text)))

        async with self._one_engine, opened(engine):
            gate = Gate(engine)
            await run_workers(work, gate.concurrency)
