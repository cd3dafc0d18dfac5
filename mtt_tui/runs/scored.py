"""A stored run with its verdicts: what the screens, the reports and the exit status all read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from mtt_tui.model.answers import Answers, Mode, Prediction, Replay, Transcript
from mtt_tui.model.cases import Case, Json
from mtt_tui.model.verdicts import Status, Verdict
from mtt_tui.runs.lock import is_live
from mtt_tui.runs.marks import Mark, StoredMarks, load_marks, wrong_answer
from mtt_tui.runs.nesting import run_within
from mtt_tui.runs.record import Activity, Training
from mtt_tui.runs.stages import next_stage
from mtt_tui.runs.store import RunStore
from mtt_tui.runs.vocabulary import Vocabulary
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.tally import Tally

SUMMARY_FORMAT = 1
_NOTHING = Answers()


@dataclass(frozen=True, slots=True)
class News:
    """What a run's store has gained since it was last read, judged."""

    live: bool
    activity: Activity
    last_id: int
    changes: dict[int, tuple[Answers, Verdict | None]]
    """Judged as the run itself would, without edits."""
    rules: Rules
    edited: dict[int, tuple[Case, Verdict]]
    """The verdicts that edits may alter, which hold only while these cases and `rules` are in force."""
    marks: StoredMarks | None


@dataclass(frozen=True, slots=True)
class Rescoring:
    """The verdicts that another adjudication map would change."""

    old_rules: Rules
    old_verdicts: list[Verdict | None]
    rules: Rules
    changes: dict[int, Verdict]


class ScoredRun:
    """Cases, answers and verdicts are parallel lists. A verdict is `None` while its case is still to come."""

    def __init__(self, folder: Path) -> None:
        self.folder = run_within(folder)
        self.store = RunStore(self.folder)
        self.record = self.store.record()
        self.cases = self.store.cases()
        self.as_run_cases = tuple(self.cases)
        """What the engines were asked, whatever edits make of `cases`."""
        self.rules = self._as_run_rules = self._compile(self.record.spec.scoring.adjmap)
        self.answers = [_NOTHING] * len(self.cases)
        self.verdicts: list[Verdict | None] = [None] * len(self.cases)
        self.in_training = frozenset(self.record.in_training or ())
        self.known: dict[int, str] = {}
        """The failures that are marked as known, by position, with their notes."""
        self.lapsed: dict[int, str] = {}
        """The failures that were marked when they had another wrong answer, with their notes."""
        self.stored_marks = StoredMarks()
        self.version = 0
        """Grows whenever a verdict or a mark changes, so that anything derived can tell that it is stale."""
        self.live = True
        self.activity = Activity()
        self._unasked = set(range(len(self.cases)))
        self._warnings: Counter[str] = Counter()
        self._tally = Tally()
        self._unseen_tally = Tally()
        self._last_id = 0
        self._domain: Mapping[str, list[str]] | None = None
        self._edited_marks: dict[int, Mark | None] = {}
        self._as_run_passes: dict[int, bool] = {}

    @classmethod
    def load(cls, folder: Path, *, ended: bool = False) -> "ScoredRun":
        """`ended` is for the run's own writer, which still holds the lock when it reports."""
        run = cls(folder)
        run.apply(run.read_news(ended=ended))
        return run

    @cached_property
    def training(self) -> Training | None:
        return self.store.training()

    @cached_property
    def parts(self) -> list[str]:
        """For each case, the fold that tested it, such as `fold 2`; `""` outside a cross-validation."""
        return self.store.parts()

    @property
    def domain(self) -> Mapping[str, list[str]] | None:
        """The names of a story run's `intents` and `actions`, once its writer has stored them."""
        if self._domain is None and self.record.spec.mode is Mode.STORIES:
            self._domain = self.store.load("domain")
        return self._domain

    @property
    def unasked(self) -> int:
        return len(self._unasked)

    @property
    def as_run_pass_rate(self) -> float | None:
        """The pass rate without any edit."""
        passes = self._as_run_passes
        return sum(passes.values()) / len(passes) if passes else None

    def is_unasked(self, position: int) -> bool:
        return position in self._unasked

    def read_news(self, *, ended: bool = False) -> News:
        """The slow half of catching up. It changes nothing, so it can run in a thread."""
        # Liveness comes first: a writer that has gone has written all that it will.
        live = not ended and is_live(self.folder)
        activity = self.store.activity()
        fresh = {p: self.answers[p] for p in self._unasked} if live != self.live else {}
        last_id = self._last_id
        for stored in self.store.answers_after(last_id):
            before = fresh.get(stored.position, self.answers[stored.position])
            fresh[stored.position] = before.plus(stored.stage, stored.answer)
            last_id = stored.id
        changes = {p: (answers, self._judge(p, answers, live)) for p, answers in fresh.items()}
        rules, edited = self.rules, {}
        for position, (answers, verdict) in changes.items():
            case = self.cases[position]
            if verdict and self._is_edited(position, case, rules):
                edited[position] = case, self._judge_edited(position, case, answers, rules)
        marks = load_marks(self.store) if live != self.live or not self._last_id else None
        return News(live, activity, last_id, changes, rules, edited, marks)

    def apply(self, news: News) -> None:
        self.live, self.activity, self._last_id = news.live, news.activity, news.last_id
        self.version += bool(news.changes)
        for position, (answers, verdict) in news.changes.items():
            self._put(position, self.cases[position], answers, self._verdict_in_force(position, news))
            if verdict:
                self._as_run_passes[position] = verdict.status is Status.PASSED and not verdict.asr_fallback
            else:
                self._as_run_passes.pop(position, None)
            if next_stage(self.as_run_cases[position], answers, self.record.spec):
                self._unasked.add(position)
            else:
                self._unasked.discard(position)
        if news.marks and news.marks != self.stored_marks:
            self.take_marks(news.marks)

    def judge_as(self, position: int, case: Case, rules: Rules | None = None) -> Verdict:
        """The verdict that the stored answers would get if the row were `case`."""
        return self._judge_edited(position, case, self.answers[position], rules or self.rules)

    def revise(self, cases: Mapping[int, Case]) -> set[int]:
        """Replace rows, in memory only. Returns them, with any others whose verdicts changed."""
        if not cases:
            return set()
        shift = self._vocabulary.swap([self.cases[position] for position in cases], cases.values())
        for position, case in cases.items():
            self._rejudge(position, case)
        changed = set(cases)
        # Which names the truth uses decides how found ones are read, in every row.
        if shift:
            self.rules = self._compile(self.rules.options.adjmap)
            for position, verdict in enumerate(self.verdicts):
                if verdict and (position in cases or shift.touches(self.answers[position], verdict)):
                    self._rejudge(position, self.cases[position])
                    if self.verdicts[position] != verdict:
                        changed.add(position)
        self.version += 1
        return changed

    def rescore(self, adjmap: str) -> Rescoring:
        """The slow half of changing the adjudication map. It changes nothing, so it can run in a thread."""
        old_rules, old_verdicts = self.rules, list(self.verdicts)
        rules, changes = self._compile(adjmap), {}
        for position, old in enumerate(old_verdicts):
            if old and (verdict := self.judge_as(position, self.cases[position], rules)) != old:
                changes[position] = verdict
        return Rescoring(old_rules, old_verdicts, rules, changes)

    def adopt(self, rescoring: Rescoring) -> set[int]:
        """Put the new map in force, also for what changed since `rescore`. Returns the changed positions."""
        if rescoring.old_rules is not self.rules:
            rescoring = self.rescore(rescoring.rules.options.adjmap)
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

    def mark(self, position: int) -> Mark | None:
        return self._edited_marks.get(position, self.stored_marks.marks.get(position))

    def take_marks(self, stored: StoredMarks) -> None:
        self._warnings.subtract(self.stored_marks.warnings)
        self._warnings.update(stored.warnings)
        self.stored_marks = stored
        self._check_marks([*self.known, *self.lapsed, *stored.marks])
        self.version += 1

    def edit_marks(self, marks: Mapping[int, Mark | None]) -> None:
        """Set marks over the stored ones, in memory only. `None` hides a stored one."""
        touched = [position for position, mark in marks.items() if mark != self.mark(position)]
        for position in touched:
            self._edited_marks.pop(position, None)
            if marks[position] != self.mark(position):
                self._edited_marks[position] = marks[position]
        self._check_marks(touched)
        self.version += bool(touched)

    def wrong_answer(self, position: int) -> str | None:
        """What a mark is tied to; `None` unless the case failed."""
        verdict = self.verdicts[position]
        if verdict is None or verdict.status is not Status.FAILED:
            return None
        return wrong_answer(verdict, self.answers[position], self.rules)

    def summary(self) -> dict[str, Json]:
        """The content of `overview.json`. While the run is live it covers the cases judged so far."""
        record = self.record
        engines = {"nlu": record.nlu, "asr": record.asr}
        totals = self._tally.summary()
        return {
            "format": SUMMARY_FORMAT,
            "run": str(self.folder),
            "mode": record.spec.mode.value,
            "engines": {role: info and info.label for role, info in engines.items()},
            **totals,
            "known": {
                "failures": len(self.known),
                "new_failures": totals["transactions"]["failed"] - len(self.known),
                "lapsed": len(self.lapsed),
            },
            "error_rate_unit": "character" if record.spec.scoring.cer else "word",
            "not_asked": self.unasked,
            "skipped_rows": record.skipped_rows,
            "training_overlap": self._training_overlap(),
            "limit": record.spec.limit,
            "rules": self.rules.describe(),
            "engine_notes": [note for info in engines.values() if info for note in info.notes],
            "warnings": dict((+self._warnings).most_common(20)),
            "models": {r: i and {"model": i.model, "version": i.version} for r, i in engines.items()},
            "truth": str(record.spec.truth),
            "excluded_only": record.spec.excluded_only,
            "started": record.started,
            "git_commit": record.git_commit,
            **self._experiment,
        }

    @cached_property
    def _experiment(self) -> dict[str, Json]:
        """A pooled run's figures by fold, as they stood when the cross-validation ended."""
        figures = self.store.load("experiment")
        return {"experiment": figures} if figures else {}

    def _judge(self, position: int, answers: Answers, live: bool) -> Verdict | None:
        case = self.as_run_cases[position]
        if live and next_stage(case, answers, self.record.spec):
            return None
        return judge(case, answers, self._as_run_rules)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.cases)

    def _compile(self, adjmap: str) -> Rules:
        spec = self.record.spec
        options = replace(spec.scoring, adjmap=adjmap)
        return Rules(options, spec.mode, self.cases, use_asr_results=spec.use_asr_results)

    def _is_edited(self, position: int, case: Case, rules: Rules) -> bool:
        return rules is not self._as_run_rules or case is not self.as_run_cases[position]

    def _judge_edited(self, position: int, case: Case, answers: Answers, rules: Rules) -> Verdict:
        if case.text != self.as_run_cases[position].text:
            # An answer to the old transcription cannot tell which engine is to blame.
            answers = replace(answers, nlu_on_text=None)
        return judge(case, answers, rules)

    def _verdict_in_force(self, position: int, news: News) -> Verdict | None:
        case, (answers, as_run) = self.cases[position], news.changes[position]
        if as_run is None or not self._is_edited(position, case, self.rules):
            return as_run
        judged_case, verdict = news.edited.get(position, (None, None))
        if judged_case is case and news.rules is self.rules:
            return verdict
        return self._judge_edited(position, case, answers, self.rules)

    def _rejudge(self, position: int, case: Case) -> None:
        verdict = self.verdicts[position] and self.judge_as(position, case)
        self._put(position, case, self.answers[position], verdict)

    def _put(self, position: int, case: Case, answers: Answers, verdict: Verdict | None) -> None:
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

    def _training_overlap(self) -> dict[str, Json] | None:
        if self.record.in_training is None:
            return None
        others = (self._unseen_tally if self.in_training else self._tally).summary()
        return {
            "count": len(self.in_training),
            "memory_only": len(self.in_training) == len(self.cases),
            "without": {key: others[key] for key in ("pass_rate", "transactions", "intent", "entities")},
        }
