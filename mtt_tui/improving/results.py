"""The changes that were tried on a run: how it stores them, and how one is taken."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from rich.text import Text

from mtt_tui.fixes.change_list import checked_settings
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.fixes.workspace import Applied
from mtt_tui.model.annotations import Json
from mtt_tui.reports.shown import shown_labels
from mtt_tui.reports.styled import BAD, GOOD, QUIET, plain
from mtt_tui.reports.trial import ERROR_RATE, Trial
from mtt_tui.runs import codec
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent

FORMAT = 1
HEADINGS = ("change", "expected", "points", "verdict", "fixed", "broken")
_STORED_AS = "improvements"


@dataclass(frozen=True, slots=True)
class Improvement:
    kind: str
    sentence: str
    trial: Trial
    judged_on: str
    details: list[str] = field(default_factory=list)
    lesson: Lesson | None = None
    settings: dict[str, Json] = field(default_factory=dict)
    """Scoring options, by name."""

    @property
    def notes(self) -> list[str]:
        return list(filter(None, (self.trial.scope_words, *self.details)))

    @property
    def mends(self) -> list[dict[str, Json]]:
        """The project's own samples that it would change, or drop."""
        changed = self.lesson.changed if self.lesson and not self.lesson.is_made_by_rule else ()
        return [
            {
                "intent": old.intent,
                "before": shown_labels(old),
                "after": None if new.deleted else shown_labels(new),
            }
            for old, new in changed
        ]

    @property
    def cells(self) -> list[Text]:
        """Under `HEADINGS`."""
        trial = self.trial
        spread = f" ±{50 * (trial.high - trial.low):.0f}" if trial.high and trial.low is not None else ""
        return [
            plain(self.sentence),
            Text.assemble((percent(trial.expected), "bold"), (spread, QUIET)),
            Text(f"{100 * ((trial.expected or 0) - (trial.now or 0)):+.1f}"),
            Text(trial.verdict_words, {"better": GOOD, "worse": BAD}.get(trial.verdict, QUIET)),
            *(Text(f"{len(flips):,}") for flips in (trial.fixed, trial.broken)),
        ]

    def take(self, workspace: RunWorkspace) -> Applied:
        """Makes it a pending change."""
        if self.lesson:
            return workspace.teach(self.lesson)
        return workspace.set_options(self.settings, self.sentence[0].lower() + self.sentence[1:])


class Overlap(NamedTuple):
    """Two intents whose samples are taken for each other."""

    intents: tuple[str, str]
    samples: list[tuple[str, str]]
    """Those that lie between them, each behind its label."""

    @property
    def sentence(self) -> str:
        return f"{' and '.join(self.intents)} overlap in {counted(len(self.samples), 'sample')}"


@dataclass(frozen=True, slots=True)
class Improvements:
    metric: str
    now: float | None
    cases: int
    judged_on: str
    basis: str
    """Changes with whatever would outdate these figures."""
    options: list[Improvement] = field(default_factory=list)
    not_tried: dict[str, str] = field(default_factory=dict)
    """From a kind to the reason."""
    overlaps: list[Overlap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_finished: bool = False

    @classmethod
    def stored_in(cls, run: ScoredRun) -> Self | None:
        """What a later mtt stored is left aside: trying gives it again."""
        stored = run.store.load(_STORED_AS)
        if not stored or stored.pop("format", None) != FORMAT:
            return None
        option = codec.reader(
            Improvement, trial=codec.reader(Trial), lesson=Lesson.read, settings=checked_settings
        )
        with run.store.decoding():
            read = codec.reader(
                cls,
                options=lambda items: list(map(option, items)),
                overlaps=lambda items: [Overlap(*item) for item in items],
            )
            return read(stored)

    def store_in(self, run: ScoredRun) -> None:
        options = [
            _fields(each) | {"lesson": each.lesson and each.lesson.as_stored()} for each in self.options
        ]
        run.store.save(_STORED_AS, _fields(self) | {"format": FORMAT, "options": options})

    def plus(self, option: Improvement) -> Self:
        """The best comes first: the sure gains, then the rest, then the sure losses."""
        order = ("better", "no_gain", "worse")
        ranked = sorted(
            [*self.options, option],
            key=lambda each: (order.index(each.trial.verdict), -each.trial.gain, each.kind, each.sentence),
        )
        return replace(self, options=ranked)

    @property
    def headline(self) -> str:
        now = f"{percent(self.now)} {'of words are wrong' if self.metric == ERROR_RATE else 'pass'}"
        return f"Judged on {counted(self.cases, 'case')} that each change never saw. Now {now}."

    def as_json(self, run: ScoredRun) -> dict[str, Json]:
        return {
            "format": FORMAT,
            "run": str(run.folder),
            **{name: getattr(self, name) for name in ("metric", "now", "cases", "judged_on")},
            "options": [
                {"kind": each.kind, "sentence": each.sentence, **each.trial.as_json(run)}
                | {"judged_on": each.judged_on, "details": each.details, "mends": each.mends}
                for each in self.options
            ],
            "not_tried": [{"kind": kind, "reason": reason} for kind, reason in self.not_tried.items()],
            "overlaps": [
                {"intents": each.intents, "samples": [{"intent": i, "text": t} for i, t in each.samples]}
                for each in self.overlaps
            ],
            "notes": self.notes,
        }


def basis_of(workspace: RunWorkspace) -> str:
    run, edited = workspace.run, sorted(workspace.edited)
    deciding = [
        run.rules.options,
        [run.cases[at] for at in edited],
        workspace.times_taught,
        run.as_run_pass_rate,
    ]
    return hashlib.sha256(codec.encode(deciding).encode()).hexdigest()[:16]


def _fields(record: Improvement | Improvements) -> dict[str, Json]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}
