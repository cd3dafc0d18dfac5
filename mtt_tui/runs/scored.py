"""A stored run with its verdicts: what the screens, the reports and the exit status all read."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mtt_tui.model.answers import Answers, Prediction, Transcript
from mtt_tui.model.cases import Json
from mtt_tui.model.verdicts import Verdict
from mtt_tui.runs.lock import is_live
from mtt_tui.runs.record import Activity, Training
from mtt_tui.runs.stages import next_stage
from mtt_tui.runs.store import RunStore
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


class ScoredRun:
    """Cases, answers and verdicts are parallel lists. A verdict is `None` while its case is still to come."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = RunStore(folder)
        self.record = self.store.record()
        self.cases = self.store.cases()
        spec = self.record.spec
        self.rules = Rules(spec.scoring, spec.mode, self.cases, use_asr_results=spec.use_asr_results)
        self.answers = [_NOTHING] * len(self.cases)
        self.verdicts: list[Verdict | None] = [None] * len(self.cases)
        self.in_training = frozenset(self.record.in_training or ())
        self.known: dict[int, str] = {}
        """The failures that are marked as known, by position, with their notes."""
        self.version = 0
        """Grows whenever a verdict or a mark changes, so that anything derived can tell that it is stale."""
        self.live = True
        self.activity = Activity()
        self._unasked = set(range(len(self.cases)))
        self._warnings: Counter[str] = Counter()
        self._tally = Tally()
        self._unseen_tally = Tally()
        self._last_id = 0

    @classmethod
    def load(cls, folder: Path, *, ended: bool = False) -> "ScoredRun":
        """`ended` is for the run's own writer, which still holds the lock when it reports."""
        run = cls(folder)
        run.apply(run.read_news(ended=ended))
        return run

    @cached_property
    def training(self) -> Training | None:
        return self.store.training()

    @property
    def unasked(self) -> int:
        return len(self._unasked)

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
        return News(live, activity, last_id, changes)

    def apply(self, news: News) -> None:
        self.live, self.activity, self._last_id = news.live, news.activity, news.last_id
        self.version += bool(news.changes)
        for position, (answers, verdict) in news.changes.items():
            self._count(position, -1)
            self.answers[position] = answers
            self.verdicts[position] = verdict
            self._count(position, +1)
            if next_stage(self.cases[position], answers, self.record.spec):
                self._unasked.add(position)
            else:
                self._unasked.discard(position)

    def summary(self) -> dict[str, Json]:
        """The content of `overview.json`. While the run is live it covers the cases judged so far."""
        record = self.record
        engines = {"nlu": record.nlu, "asr": record.asr}
        return {
            "format": SUMMARY_FORMAT,
            "run": str(self.folder),
            "mode": record.spec.mode.value,
            "engines": {role: info and info.label for role, info in engines.items()},
            **self._tally.summary(),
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
        }

    def _judge(self, position: int, answers: Answers, live: bool) -> Verdict | None:
        case = self.cases[position]
        if live and next_stage(case, answers, self.record.spec):
            return None
        return judge(case, answers, self.rules)

    def _count(self, position: int, sign: int) -> None:
        case, answers, verdict = self.cases[position], self.answers[position], self.verdicts[position]
        if verdict is None:
            return
        unseen = self.in_training and position not in self.in_training
        for tally in (self._tally, self._unseen_tally) if unseen else (self._tally,):
            (tally.add if sign > 0 else tally.remove)(case, verdict)
        for answer in (answers.asr, answers.nlu):
            if isinstance(answer, Prediction | Transcript):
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
