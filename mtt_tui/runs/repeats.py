"""Asking an unchanged engine about each case again. The first answer stays the one that is scored."""

import asyncio
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from mtt_tui.engines.base import Progress
from mtt_tui.engines.meter import BudgetSpent
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answers, NoAnswer, Prediction, Replay, Stage, StepAnswer, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.runs import codec
from mtt_tui.runs.runner import Runner, Task, run_workers
from mtt_tui.runs.store import answer_row

REPEATS = "repeats"
FORMAT = 1
_SCORED = (Stage.ASR, Stage.NLU, Stage.ACTION)


@dataclass(slots=True)
class Repeats:
    times: int = 1
    done: set[int] = field(default_factory=set)
    """The positions that were answered at least twice."""
    others: dict[int, list[Answers]] = field(default_factory=dict)
    """By position, the later answers that differ from the first."""

    @classmethod
    def read(cls, stored: Json) -> "Repeats":
        if not stored or stored["format"] > FORMAT:
            return cls()
        others = {int(at): list(map(_decoded, each)) for at, each in stored["others"].items()}
        return cls(stored["times"], set(stored["done"]), others)

    def as_stored(self) -> Json:
        others = {at: list(map(_encoded, each)) for at, each in self.others.items()}
        return {"format": FORMAT, "times": self.times, "done": sorted(self.done), "others": others}

    async def ask(
        self, runner: Runner, cases: Sequence[Case], first: Sequence[Answers], progress: Progress
    ) -> None:
        """About the answered cases that are not done. A repeat with no answer is no change."""
        wanted = [at for at, answers in enumerate(first) if at not in self.done and _gist(answers)]
        # Wherever a budget ends, the cases before are then a fair sample.
        Random(0).shuffle(wanted)
        queue = enumerate(wanted)

        async def work() -> None:
            for turn, at in queue:
                progress("Asking again", turn / len(wanted))
                # An engine that answers without awaiting would otherwise starve signals.
                await asyncio.sleep(0)
                try:
                    later = [await runner.ask_anew(Task(at, cases[at])) for _ in range(self.times - 1)]
                except BudgetSpent:
                    return
                if any(map(_gist, later)):
                    self.done.add(at)
                if others := [each for each in later if _gist(each) not in (None, _gist(first[at]))]:
                    self.others[at] = others

        await run_workers(work, runner.concurrency)

    def forget(self, position: int) -> None:
        self.done.discard(position)
        self.others.pop(position, None)


def _gist(answers: Answers) -> Hashable:
    """What was said, without its confidences. `None` if there is no answer."""
    parts = [getattr(answers, stage) for stage in _SCORED]
    if not any(parts) or any(isinstance(part, NoAnswer) for part in parts):
        return None
    return tuple(map(said, parts))


def said(answer: object, *, with_values: bool = True) -> Hashable:
    """What two answers must share to count as the same."""
    if isinstance(answer, Prediction):
        entities = Counter(
            (e.label, e.literal, repr(e.value) if with_values else "") for e in answer.entities
        )
        return answer.intent, frozenset(entities.items())
    if isinstance(answer, Replay):
        return tuple(
            (said(step.nlu, with_values=with_values), step.choice and step.choice.action, *_done(step))
            for step in answer.steps
        )
    return answer.text if isinstance(answer, Transcript) else None


def _done(step: StepAnswer) -> Iterator[Hashable]:
    """A response's variations count as one reply."""
    return ((event.kind, event.name or event.text, event.fault) for event in step.events)


def _encoded(answers: Answers) -> dict[str, str]:
    given = ((stage, getattr(answers, stage)) for stage in _SCORED)
    return {stage: answer_row(0, stage, answer)[2] for stage, answer in given if answer}


def _decoded(stored: dict[str, str]) -> Answers:
    answers = Answers()
    for name, text in stored.items():
        answers = answers.plus(Stage(name), codec.decode_answer(Stage(name), text))
    return answers
