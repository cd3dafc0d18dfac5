"""Verdicts and their totals, kept right while rows, rules and marks are edited."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from mtt_tui.config.options import ScoringOptions
from mtt_tui.model.annotations import entity_root
from mtt_tui.model.answers import Answers, Prediction, Replay, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.outcomes import Status
from mtt_tui.model.rejecting import is_reject_name
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.effort import Effort
from mtt_tui.runs.marks import KnownMark, StoredMarks, wrong_answer
from mtt_tui.runs.record import RunRecord
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.tally import Tally


@dataclass(frozen=True, slots=True)
class Shift:
    """The names and values that an edit brought into the truth, or took out of it."""

    intents: bool
    entity_roots: set[str]
    of_rejecting: bool
    """Whether one of the intents may be what counts as out of scope."""

    def touches(self, answers: Answers, verdict: Verdict) -> bool:
        """Whether the case may be judged otherwise."""
        if self.of_rejecting or (self.intents and "/" in (verdict.intent or "")):
            return True
        return bool(self.entity_roots) and any(
            entity_root(entity.name) in self.entity_roots
            for answer in (answers.nlu, answers.nlu_on_text)
            if isinstance(answer, Prediction)
            for entities in (answer.entities, *(reading.entities for reading in answer.ranking))
            for entity in entities or ()
        )


class Vocabulary:
    def __init__(self, cases: Iterable[Case]) -> None:
        self._uses = _uses(cases)

    def swap(self, old: Iterable[Case], new: Iterable[Case], rules: Rules) -> Shift | None:
        """`None` if the same names are in use afterwards."""
        steps, shifted = _uses(new), []
        steps.subtract(_uses(old))
        for name, step in steps.items():
            if step and 0 in (self._uses[name], self._uses[name] + step):
                shifted.append(name)
            self._uses[name] += step
        roots = {entity_root(name) for kind, name in shifted if kind == "entity"}
        intents = [rules.intent_name(name) for kind, name in shifted if kind == "intent"]
        of_rejecting = any(is_reject_name(name) or rules.is_out_of_scope(name) for name in intents)
        return Shift(bool(intents), roots, of_rejecting) if shifted else None


@dataclass(frozen=True, slots=True)
class Rescoring:
    """The verdicts that other scoring options would change."""

    old_rules: Rules
    old_verdicts: list[Verdict | None]
    rules: Rules
    changes: dict[int, Verdict]


class RevisableRun:
    """Cases, answers and verdicts are parallel lists. A verdict is `None` while its case is still to come."""

    def __init__(self, record: RunRecord, cases: list[Case]) -> None:
        self.record = record
        self.cases = cases
        self.as_run_cases = tuple(self.cases)
        """What the engines were asked, whatever edits make of `cases`."""
        self.rules = self._as_run_rules = self._compile(self.record.spec.scoring)
        self.answers = [Answers()] * len(self.cases)
        self.verdicts: list[Verdict | None] = [None] * len(self.cases)
        self.in_training = frozenset(self.record.in_training or ())
        self.known: dict[int, str] = {}
        """The failures that are marked as known, by position, with their notes."""
        self.lapsed: dict[int, str] = {}
        """The failures that were marked when they had another wrong answer, with their notes."""
        self.stored_marks = StoredMarks()
        self.version = 0
        """Grows whenever a verdict or a mark changes, so that anything derived can tell that it is stale."""
        self._warnings: Counter[str] = Counter()
        self._effort = Effort()
        self._tally = Tally()
        self._unseen_tally = Tally()
        self._edited_marks: dict[int, KnownMark | None] = {}

    def judge_as(self, position: int, case: Case, rules: Rules | None = None) -> Verdict:
        """The verdict that the stored answers would get if the row were `case`."""
        return self._judge_edited(position, case, self.answers[position], rules or self.rules)

    def prepare_for_edits(self) -> None:
        """Do now, in a thread, what the first edit would otherwise wait for."""
        self._vocabulary.swap((), (), self.rules)

    def revise(self, cases: Mapping[int, Case]) -> set[int]:
        """Replace rows, in memory only. Returns them, with any others whose verdicts changed."""
        if not cases:
            return set()
        shift = self._vocabulary.swap(
            [self.cases[position] for position in cases], cases.values(), self.rules
        )
        for position, case in cases.items():
            self._rejudge(position, case)
        changed = set(cases)
        # Which names the truth uses decides how found ones are read, in every row.
        if shift:
            self.rules = self._compile(self.rules.options)
            for position, verdict in enumerate(self.verdicts):
                if verdict and (position in cases or shift.touches(self.answers[position], verdict)):
                    self._rejudge(position, self.cases[position])
                    if self.verdicts[position] != verdict:
                        changed.add(position)
        self.version += 1
        return changed

    def rescore(self, options: ScoringOptions) -> Rescoring:
        """The slow half of changing the options. It changes nothing, so it can run in a thread."""
        old_rules, old_verdicts = self.rules, list(self.verdicts)
        rules, changes = self._compile(options), {}
        for position, old in enumerate(old_verdicts):
            if old and (verdict := self.judge_as(position, self.cases[position], rules)) != old:
                changes[position] = verdict
        return Rescoring(old_rules, old_verdicts, rules, changes)

    def adopt(self, rescoring: Rescoring) -> set[int]:
        """Put the rules in force, also for what changed since `rescore`. Returns the changed positions."""
        if rescoring.old_rules is not self.rules:
            rescoring = self.rescore(rescoring.rules.options)
        self.rules, changed = rescoring.rules, set()
        for position, verdict in enumerate(self.verdicts):
            if verdict is not rescoring.old_verdicts[position]:
                self._rejudge(position, self.cases[position])
            elif position in rescoring.changes:
                self._put(position, self.cases[position], self.answers[position], rescoring.changes[position])
            if self.verdicts[position] is not verdict:
                changed.add(position)
        self._check_marks([*self.known, *self.lapsed])
        self.version += 1
        return changed

    def mark(self, position: int) -> KnownMark | None:
        return self._edited_marks.get(position, self.stored_marks.marks.get(position))

    def take_marks(self, stored: StoredMarks) -> None:
        self._warnings.subtract(self.stored_marks.warnings)
        self._warnings.update(stored.warnings)
        self.stored_marks = stored
        self._check_marks([*self.known, *self.lapsed, *stored.marks])
        self.version += 1

    def edit_marks(self, marks: Mapping[int, KnownMark | None]) -> None:
        """Set marks over the stored ones, in memory only. `None` hides a stored one."""
        touched = [position for position, mark in marks.items() if mark != self.mark(position)]
        for position in touched:
            self._edited_marks.pop(position, None)
            if marks[position] != self.mark(position):
                self._edited_marks[position] = marks[position]
        self._check_marks(touched)
        self.version += bool(touched)

    def wrong_answer(self, position: int) -> str | None:
        """A failure's answer as text, to which a known mark is tied. `None` unless it failed."""
        verdict = self.verdicts[position]
        if verdict is None or verdict.status is not Status.FAILED:
            return None
        return wrong_answer(verdict, self.answers[position], self.rules)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.cases)

    def _compile(self, options: ScoringOptions) -> Rules:
        spec = self.record.spec
        return Rules(options, spec.mode, self.cases, use_asr_results=spec.use_asr_results)

    def _is_edited(self, position: int, case: Case, rules: Rules) -> bool:
        return rules is not self._as_run_rules or case is not self.as_run_cases[position]

    def _judge_edited(self, position: int, case: Case, answers: Answers, rules: Rules) -> Verdict:
        if case.text != self.as_run_cases[position].text:
            # An answer to the old transcription cannot tell which engine is to blame.
            answers = replace(answers, nlu_on_text=None)
        return judge(case, answers, rules)

    def _rejudge(self, position: int, case: Case) -> None:
        verdict = self.verdicts[position] and self.judge_as(position, case)
        self._put(position, case, self.answers[position], verdict)

    def _put(self, position: int, case: Case, answers: Answers, verdict: Verdict | None) -> None:
        if answers is not self.answers[position]:
            self._effort.count(self.answers[position], -1)
            self._effort.count(answers, +1)
        self._count(position, -1)
        self.cases[position], self.answers[position], self.verdicts[position] = case, answers, verdict
        self._count(position, +1)
        if self.mark(position):
            self._check_marks([position])

    def _check_marks(self, positions: Iterable[int]) -> None:
        for position in positions:
            self.known.pop(position, None)
            self.lapsed.pop(position, None)
            if (mark := self.mark(position)) and (answer := self.wrong_answer(position)):
                (self.known if answer == mark.answer else self.lapsed)[position] = mark.note

    def _count(self, position: int, sign: int) -> None:
        case, answers, verdict = self.cases[position], self.answers[position], self.verdicts[position]
        if verdict is None:
            return
        unseen = self.in_training and position not in self.in_training
        for tally in (self._tally, self._unseen_tally) if unseen else (self._tally,):
            (tally.add if sign > 0 else tally.remove)(case, verdict)
        for answer in (answers.asr, answers.nlu, answers.action):
            if isinstance(answer, Prediction | Transcript | Replay):
                for warning in answer.warnings:
                    self._warnings[warning] += sign


def _uses(cases: Iterable[Case]) -> Counter[tuple[str, str]]:
    uses: Counter[tuple[str, str]] = Counter()
    for case in cases:
        if case.intent:
            uses["intent", case.intent] += 1
        for annotation in case.entities or ():
            uses["entity", annotation.name] += 1
    return uses
