"""The runner of a run whose cases are stories."""

from mtt_tui.config.spec import RunSpec
from mtt_tui.dialogue.replay import replay
from mtt_tui.engines.base import DialogueEngine
from mtt_tui.model.answers import Answer, Answers, Stage
from mtt_tui.runs.gate import Gate
from mtt_tui.runs.runner import Runner, Task


class StoryRunner(Runner):
    def __init__(self, spec: RunSpec, bot: DialogueEngine) -> None:
        super().__init__(spec, None, None)
        self._bot, self._gate = bot, Gate(bot)

    @property
    def concurrency(self) -> int:
        return self._gate.concurrency

    async def ask(self, stage: Stage, task: Task, answers: Answers) -> Answer:
        assert task.case.story
        return await replay(task.case.story, self._bot, self._spec.e2e, self._gate.ask)
