"""The user turns at which stories first go wrong, as a run of utterances that can be probed."""

from dataclasses import replace

from mtt_tui.diagnosis.root_causes.finding import as_stored
from mtt_tui.diagnosis.root_causes.search import plain_finding
from mtt_tui.diagnosis.symptoms.wording import quoted
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answers, Replay
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import UserTurn
from mtt_tui.runs.scored import InMemory, NewAnswers, ScoredRun
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.stories import turn_case


class Turns:
    def __init__(self, stories: ScoredRun) -> None:
        """Each text is one case, however many stories have it. Those that pass show what the bot knows."""
        self._stories, self._turn_of = stories, dict[int, int]()
        turns: dict[tuple[str, str | None], tuple[int, Case, Answers]] = {}
        for position, (case, verdict) in enumerate(zip(stories.cases, stories.verdicts, strict=True)):
            if not (
                case.story and verdict and isinstance(replay := stories.answers[position].action, Replay)
            ):
                continue
            wrong = verdict.first_wrong_step
            passed = {step.index for step in verdict.steps if step.right}
            for answer in replay.steps:
                turn, is_at_fault = case.story.steps[answer.index], wrong and wrong.index == answer.index
                is_typed = isinstance(turn, UserTurn) and answer.nlu and not answer.nlu.text.startswith("/")
                if isinstance(turn, UserTurn) and is_typed and (is_at_fault or answer.index in passed):
                    own = (len(turns), turn_case(turn), Answers(nlu=answer.nlu))
                    index = turns.setdefault((turn.text or "", turn.intent), own)[0]
                    if is_at_fault and not plain_finding(stories, position):
                        self._turn_of[position] = index
        self.run = _as_utterances(stories, [(case, answers) for _, case, answers in turns.values()])

    def of_stories(self, explanation: Json) -> Json:
        """From the turns' explanation. A story's name hides its sentence, so each finding quotes it."""
        findings = {}
        for position in range(len(self._stories.cases)):
            if answer := self._stories.wrong_answer(position):
                index = self._turn_of.get(position)
                found = explanation["cases"].get(str(index)) or {"kind": None}
                if found["kind"] and index is not None:
                    said = quoted(self.run.cases[index].text)
                    why = found["headline"] or found["reason"].rstrip(".")
                    found = found | {"headline": f"{said} is misread. {why}"}
                findings[position] = found | {"answer": answer, "values": []}
        return as_stored(findings, explanation["probes"])


def _as_utterances(stories: ScoredRun, turns: list[tuple[Case, Answers]]) -> ScoredRun:
    record = replace(stories.record, spec=replace(stories.record.spec, mode=Mode.NLU))
    run = ScoredRun(stories.folder, InMemory([case for case, _ in turns] or [Case("")], record=record))
    run.parts = [""] * len(run.cases)
    changes = {at: (answers, judge(case, answers, run.rules)) for at, (case, answers) in enumerate(turns)}
    run.apply(NewAnswers(False, stories.activity, 0, dict(changes), run.rules, {}, None))
    return run
