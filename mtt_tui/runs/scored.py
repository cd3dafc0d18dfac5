"""A stored run with its verdicts: what the screens, the reports and the exit status all read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

from mtt_tui.config.spec import EVERY_ENTITY
from mtt_tui.formats.table.recorded import answer_columns
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answers, Prediction
from mtt_tui.model.cases import (
    RECORDED,
    REVIEW_STATES,
    TRANSCRIBED,
    Case,
    base_intent,
)
from mtt_tui.model.errors import InputError
from mtt_tui.model.modes import Mode
from mtt_tui.model.summary import Overview, Rate, Summary
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.collector import long_lived_objects
from mtt_tui.runs.effort import SPENT, Spent
from mtt_tui.runs.history import PastRun, run_within
from mtt_tui.runs.lock import is_live
from mtt_tui.runs.marks import StoredMarks, load_marks
from mtt_tui.runs.probes import PROBED
from mtt_tui.runs.record import Activity, RunRecord, Training
from mtt_tui.runs.repeats import REPEATS, Repeats
from mtt_tui.runs.revisable import RevisableRun
from mtt_tui.runs.stages import next_stage
from mtt_tui.runs.store import RunStore
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.tally import pass_counts, rate, word_error_rate

SUMMARY_FORMAT = 1
NOT_RUN = "not_run"
MAIN_TOTALS = ("pass_rate", "outcomes", "transactions", "intent", "entities")
RULES_VERSION = "3"
"""Raise it when a correction can move a stored run's pass rate or WER."""
_LARGE_SHARE = 0.1
_FEWEST_UNTRAINED, _FEWEST_UNANSWERED = 5, 20


@dataclass(frozen=True, slots=True)
class NewAnswers:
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
    model_changes: list[str] | None = None
    probed: dict[str, Json] | None = None


class InMemory(NamedTuple):
    """What a run's writer still holds, and so need not read back."""

    cases: Sequence[Case] = ()
    answers: dict[int, Prediction] = {}  # noqa: RUF012
    record: RunRecord | None = None


class ScoredRun(RevisableRun):
    """Follows the run's store as it is written, and sums it up."""

    def __init__(self, folder: Path, in_memory: InMemory = InMemory()) -> None:  # noqa: B008
        self.folder = run_within(folder)
        self.store = RunStore(self.folder, in_memory.answers)
        super().__init__(in_memory.record or self.store.record(), list(in_memory.cases) or self.store.cases())
        self._truth_name = self.record.spec.truth.name
        self.live = True
        self.activity = Activity()
        self._unasked = set(range(len(self.cases)))
        self._last_id = 0
        self._domain: Mapping[str, list[str]] | None = None
        self._as_run: dict[int, Verdict] = {}
        self._as_ended: dict[str, Rate] | None = None
        self._model_changes: list[str] = []
        self.probed: dict[str, Json] = dict.fromkeys((*PROBED, SPENT))
        """What its probes showed and cost, as it is stored. `diagnosis.root_causes` reads it."""
        self.repeats = Repeats()
        self.derived: dict[type, object] = {}
        """By its type, what others have worked out from all the answers. New answers empty it."""

    @classmethod
    def load(cls, folder: Path, *, ended: bool = False, in_memory: InMemory = InMemory()) -> "ScoredRun":  # noqa: B008
        """`ended` is for the run's own writer, which still holds the lock when it reports."""
        with long_lived_objects():
            run = cls(folder, in_memory)
            run.apply(run.read_news(ended=ended))
        if not ended and not run.live:
            run._as_ended = run._figures_that_moved()
        return run

    @cached_property
    def training(self) -> Training | None:
        return self.store.training()

    @cached_property
    def parts(self) -> list[str]:
        """For each case, the fold that tested it, such as `fold 2`; `""` outside a cross-validation."""
        return self.store.parts()

    @cached_property
    def answer_columns(self) -> frozenset[str]:
        """The truth file's columns that are shown as the run's answers, and so not as other facts."""
        spec = self.record.spec
        if spec.nlu and spec.nlu.kind == RECORDED:
            return frozenset({spec.nlu.target or "", *answer_columns(self.as_run_cases).values()})
        is_heard = spec.asr and spec.asr.kind == TRANSCRIBED
        return frozenset({spec.asr.target or TRANSCRIBED} if spec.asr and is_heard else ())

    @cached_property
    def origin(self) -> list[tuple[str, str]]:
        """What any of its cases says of where it comes from, each behind its label."""
        engines = [(role, info.label) for role, info in reversed(self.record.engines.items())]
        return [*engines, ("run", f"{self.folder.name}, {self.record.started}")]

    def take_probed(self, probed: Mapping[str, Json]) -> None:
        self.probed = {**self.probed, **probed}
        with self.store.decoding():
            self.repeats = Repeats.read(self.probed[REPEATS])
            self._effort.recorded = Spent.read(self.probed[SPENT])
        self.version += 1

    @property
    def domain(self) -> Mapping[str, list[str]] | None:
        """The names of a story run's `intents` and `actions`, once its writer has stored them."""
        if self._domain is None:
            self._domain = self.store.load("domain")
        return self._domain

    @property
    def spent(self) -> Spent:
        return self._effort.spent

    @property
    def unasked(self) -> int:
        return len(self._unasked)

    @property
    def as_run_pass_rate(self) -> float | None:
        """The pass rate without any edit."""
        return rate(*pass_counts(self._as_run.values()))

    def file_of(self, position: int) -> str:
        return self.cases[position].source or self._truth_name

    def place(self, position: int) -> str:
        return f"{self.file_of(position)}:{self.cases[position].line}"

    def is_unasked(self, position: int) -> bool:
        return position in self._unasked

    def asked_verdict(self, position: int) -> Verdict | None:
        """`None` for a case that is still to come, or that a stopped run did not reach."""
        return None if position in self._unasked else self.verdicts[position]

    def other_verdicts(self, position: int) -> list[Verdict]:
        """The verdicts of the repeats in which the engine gave another answer."""
        others = self.repeats.others.get(position, ())
        return [self._judge_edited(position, self.cases[position], each, self.rules) for each in others]

    def flips(self, position: int) -> bool:
        """Whether it passed in one repeat, and failed in another."""
        verdict = self.verdicts[position]
        return any(verdict and other.is_pass != verdict.is_pass for other in self.other_verdicts(position))

    def read_news(self, *, ended: bool = False) -> NewAnswers:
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
        turned = live != self.live or not self._last_id
        marks, models = (load_marks(self.store), self.store.load("model_changes")) if turned else (None, None)
        probed = self.read_probed() if turned else None
        return NewAnswers(live, activity, last_id, changes, rules, edited, marks, models, probed)

    def read_probed(self) -> dict[str, Json]:
        return {name: self.store.load(name) for name in (*PROBED, SPENT)}

    def apply(self, news: NewAnswers) -> None:
        if news.changes or news.live != self.live:
            self.derived = {}
        self.live, self.activity, self._last_id = news.live, news.activity, news.last_id
        self._model_changes = news.model_changes or self._model_changes
        self.version += bool(news.changes)
        if news.changes:
            self._as_ended = None
        for position, (answers, verdict) in news.changes.items():
            self._put(position, self.cases[position], answers, self._verdict_in_force(position, news))
            if verdict:
                self._as_run[position] = verdict
            else:
                self._as_run.pop(position, None)
            if next_stage(self.as_run_cases[position], answers, self.record.spec):
                self._unasked.add(position)
            else:
                self._unasked.discard(position)
        if news.probed and news.probed != self.probed:
            self.take_probed(news.probed)
        if news.marks and news.marks != self.stored_marks:
            self.take_marks(news.marks)

    def summary(self) -> Summary:
        """The content of `overview.json`. While the run is live it covers the cases judged so far."""
        record, spec = self.record, self.record.spec
        engines = {"nlu": record.nlu, "asr": record.asr}
        totals = self._tally.summary()
        summary: Summary = {
            "format": SUMMARY_FORMAT,
            "rules_version": RULES_VERSION,
            "as_ended": self._as_ended,
            "run": str(self.folder),
            "mode": record.spec.mode.value,
            "engines": {role: info.label if info else None for role, info in engines.items()},
            **totals,
            "scope": totals["scope"] | {"reject_intent": self.rules.reject_label},
            "unlearned_label": self.unlearned_label(),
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
            "model_changes": self._model_changes,
            "baseline_stands_in": bool(record.options.baseline_stands_in),
            "not_run": self._not_run["files"],
            "training_stands_in": self._not_run["training_stands_in"],
            "warnings": dict((self._warnings + self._tally.lookalikes()).most_common(20)),
            "models": {
                r: {"model": i.model, "version": i.version} if i else None for r, i in engines.items()
            },
            "truth": str(record.spec.truth),
            "excluded_only": record.spec.excluded_only,
            "started": record.started,
            "git_commit": record.git_commit,
            "speech": {"synthetic": bool(spec.voice), "voice": spec.voice, "condition": spec.condition}
            if spec.mode.uses_asr
            else None,
            "drafted": self._drafted,
            **self._effort.summary(),  # type: ignore[typeddict-item]
            "repeats": {
                "times": record.options.repeat or 1,
                "count": len(self.repeats.done),
                "changed": len(self.repeats.others),
                "flipped": sum(map(self.flips, self.repeats.others)),
                "changed_rate": rate(len(self.repeats.others), len(self.repeats.done)),
            },
            "intents_only": EVERY_ENTITY in spec.scoring.ignore_entities,
        }
        if spec.mode is Mode.CHAT:
            summary["unchecked"] = dict((+self._tally.unchecked).most_common())
        if self._experiment:
            summary["experiment"] = self._experiment
        return summary

    def unlearned_label(self) -> dict[str, Json] | None:
        """A large label that the engine never gives, and has no sample of. It may well mean out of scope."""
        if self.live or self.rules.has_out_of_scope or not self.rules.mode.uses_nlu:
            return None
        for name, count in self._tally.never_answered().most_common(1):
            least = _FEWEST_UNTRAINED if self.training else _FEWEST_UNANSWERED
            if count >= max(least, _LARGE_SHARE * len(self.cases)) and base_intent(name) not in self._trained:
                return {"name": name, "count": count, "training_is_known": bool(self.training)}
        return None

    @cached_property
    def _trained(self) -> set[str]:
        intents = {sample.intent for sample in self.training.samples} if self.training else ()
        return {base_intent(self.rules.intent_name(intent)) for intent in intents if intent}

    @cached_property
    def _drafted(self) -> dict[str, int]:
        states = [review.lower() for case in self.as_run_cases if (review := case.review)]
        return {s: sum(each.startswith(s) for each in states) for s in REVIEW_STATES}

    @cached_property
    def _not_run(self) -> Json:
        return self.store.load(NOT_RUN) or {"files": [], "training_stands_in": False}

    @cached_property
    def _experiment(self) -> Json:
        """A pooled run's figures by fold, as they stood when the cross-validation ended."""
        return self.store.load("experiment")

    def _figures_that_moved(self) -> dict[str, Rate] | None:
        """The figures that the run ended with under earlier rules, where today's differ."""
        stored = self.store.summary()
        if not stored or not by_earlier_rules(stored) or stored["not_asked"] != self.unasked:
            return None
        then = {"pass_rate": stored["pass_rate"], "word_error_rate": stored["word_error_rate"]}
        now = {"pass_rate": self.as_run_pass_rate, "word_error_rate": word_error_rate(self._as_run.values())}
        return {key: figure for key, figure in then.items() if figure != now[key]} or None

    def _judge(self, position: int, answers: Answers, live: bool) -> Verdict | None:
        case = self.as_run_cases[position]
        if live and next_stage(case, answers, self.record.spec):
            return None
        return judge(case, answers, self._as_run_rules)

    def _verdict_in_force(self, position: int, news: NewAnswers) -> Verdict | None:
        case, (answers, as_run) = self.cases[position], news.changes[position]
        if as_run is None or not self._is_edited(position, case, self.rules):
            return as_run
        judged_case, verdict = news.edited.get(position, (None, None))
        if judged_case is case and news.rules is self.rules:
            return verdict
        return self._judge_edited(position, case, answers, self.rules)

    def _training_overlap(self) -> dict[str, Json] | None:
        if self.record.in_training is None:
            return None
        others = dict((self._unseen_tally if self.in_training else self._tally).summary())
        return {
            "count": len(self.in_training),
            "memory_only": len(self.in_training) == len(self.cases),
            "without": {key: others[key] for key in MAIN_TOTALS},
        }


def by_earlier_rules(summary: Summary) -> bool:
    return summary.get("rules_version") != RULES_VERSION


def judged_anew(past: PastRun) -> PastRun:
    """A past run with today's figures, if it ended under earlier rules. Slow, since it reads every answer."""
    if past.live or not past.summary or not by_earlier_rules(past.summary):
        return past
    try:
        return replace(
            past, summary=cast(Overview, {**past.summary, **ScoredRun.load(past.folder).summary()})
        )
    except InputError:
        return past
