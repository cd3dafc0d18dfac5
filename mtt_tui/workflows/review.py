"""A draft that is open for review: its topics, its random orders, and where its labels can go."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

from mtt_tui.config.layers import layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.resolve import default_training
from mtt_tui.diagnosis.traffic import (
    Comparison,
    Estimate,
    Judge,
    is_checked,
    is_labelled,
    labelled_so_far,
    random_order,
)
from mtt_tui.fixes.draft_workspace import DraftWorkspace
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.training_files import Elsewhere, TrainingFiles
from mtt_tui.fixes.workspace import SavePlan
from mtt_tui.formats.audio.folder import default_audio_folder
from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.formats.reading import read_as
from mtt_tui.model import drafts
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.model.rejecting import DEFAULT_REJECT_INTENT, reject_intent_among
from mtt_tui.text.display import counted
from mtt_tui.text.language import language_code

NOT_A_DRAFT = "no row of this waits for review. To draft from it, add -o truth.tsv."
_USUAL_REJECT_INTENT = "out_of_scope"


class DraftTopic(NamedTuple):
    name: str
    kind: str
    said: int
    """How often its lines were said."""
    rows: list[int]
    """The most typical first."""
    answers: Counter[str]

    @property
    def is_new(self) -> bool:
        return self.kind == drafts.NEW


class OpenDraft:
    def __init__(self, flags: RunOptions) -> None:
        """Slow for a large draft, so it belongs in a thread."""
        self.options = options = layered(flags).options
        assert options.truth
        self.language = language_code(options.language)
        with read_as(options):
            self.workspace = DraftWorkspace(options.truth)
        self.rows, self.opened = self.workspace.rows, self.workspace.opened
        train = options.train or default_training(Dataset(options.truth, "tsv", ()))
        self._training = [train, *(options.more_train or ())] if train else []
        self.samples: list[Case] = []
        """The training data, whose names are on offer."""
        is_mix = False
        with suppress(InputError):
            datasets = self._training_files().datasets
            self.samples = [case for each in datasets for case in each.cases]
            is_mix = any(each.format == "trsx" for each in datasets)
        labels = {case.intent for case in (*self.samples, *self.workspace.truth) if case.intent}
        usual = DEFAULT_REJECT_INTENT if is_mix else _USUAL_REJECT_INTENT
        self.judge = Judge(getattr(options, "reject_intent", None) or reject_intent_among(labels) or usual)
        self.audio = options.audio or default_audio_folder(options.truth, (row.audio for row in self.rows))

    def for_review(self) -> Self:
        """Does now what the screen would otherwise wait for."""
        if not self.rows:
            raise InputError(NOT_A_DRAFT, self.workspace.path)
        _ = self.by_doubt, self.topics, self.differences, self._known_intents
        return self

    def intent_names(self) -> list[str]:
        return [*dict.fromkeys((*self.workspace.given, *self._known_intents))]

    @cached_property
    def _known_intents(self) -> list[str]:
        return [name for name, _ in Counter(row.intent for row in self._labelled()).most_common() if name]

    def entity_names(self, intent: str | None) -> list[str]:
        """Those that this intent takes come first."""
        known = {(row.intent != intent, e.label) for row in self._labelled() for e in row.entities or ()}
        return [label for _, label in sorted(known)]

    def _labelled(self) -> Iterable[Case]:
        return chain(self.rows, self.workspace.truth, self.samples)

    @cached_property
    def by_doubt(self) -> list[int]:
        """The least sure first, and last those that were checked when it was opened."""
        rows = self.opened
        return sorted(
            range(len(rows)), key=lambda at: (is_checked(rows[at]), drafts.confidence_of(rows[at]) or 0)
        )

    @cached_property
    def topics(self) -> list[DraftTopic]:
        placed = defaultdict(list)
        for at, row in enumerate(self.opened):
            if place := drafts.place_of(row):
                placed[place.rank, place.kind].append((-place.closeness, at))
        topics = []
        for (_, kind), own in sorted(placed.items()):
            rows, answers, said = [at for _, at in sorted(own)], Counter[str](), 0
            for row in map(self.opened.__getitem__, rows):
                answers[drafts.answer_of(row, drafts.ANSWER)] += (count := drafts.repeats_of(row))
                said += count
            del answers[""]
            topics.append(DraftTopic(drafts.topic_of(self.opened[rows[0]]), kind, said, rows, answers))
        return topics

    @cached_property
    def sample(self) -> list[int]:
        """Every line that the engine answered, in a random order."""
        rows = enumerate(self.opened)
        return random_order(self.opened, (at for at, row in rows if drafts.answer_of(row, drafts.ANSWER)))

    @cached_property
    def compared(self) -> list[int]:
        """The part of the sample that both sides answered."""
        return [at for at in self.sample if drafts.answer_of(self.opened[at], drafts.AGAINST)]

    @cached_property
    def differences(self) -> list[int]:
        return [at for at in self.compared if self.judge.differs(self.opened[at])]

    def two_answers(self, at: int) -> list[str]:
        """In an order that tells nothing of their engines, as the name of a fallback would."""
        row, judge = self.opened[at], self.judge
        answers = (drafts.answer_of(row, side) for side in (drafts.ANSWER, drafts.AGAINST))
        return sorted(judge.reject_intent if judge.is_rejection(answer) else answer for answer in answers)

    def estimate(self) -> Estimate | None:
        return Estimate.of(self.rows, self.sample, self.judge)

    def comparison(self) -> Comparison:
        differing = len(self.differences) / len(self.compared)
        return Comparison.of(self.rows, self.differences, self.judge, differing)

    def _engine(self, side: str) -> str:
        return drafts.engine_of(self.opened[self.compared[0]], side)

    def estimate_words(self) -> str:
        if not (found := self.estimate()):
            return "Label these lines from the top, and pass over none.\nThey are a random sample of the log."
        right, outside = (
            f"{share.rate:.0%} ({share.low:.0%} to {share.high:.0%})"
            for share in (found.right, found.out_of_scope)
        )
        return (
            f"Of all traffic, the engine gets {right} right,\n"
            f"and {outside} is out of scope. From {counted(found.labels, 'random line')}."
        )

    def comparison_words(self) -> str:
        found, own, other = self.comparison(), self._engine(drafts.ANSWER), self._engine(drafts.AGAINST)
        lead, low, high = (100 * end for end in found.lead)
        counts = f"{found.wins:,} to {found.losses:,}"
        if found.winner == drafts.AGAINST:
            own, other, lead, low, high = other, own, -lead, -high, -low
            counts = f"{found.losses:,} to {found.wins:,}"
        if found.winner:
            verdict = f"{own} is better than {other}."
            return (
                f"{verdict}\nBy {lead:.1f} points of all traffic ({low:.1f} to {high:.1f}); it won {counts}."
            )
        lead_words = f"the first leads by {low:+.1f} to {high:+.1f} points"
        verdict = f"No verdict yet on {own} against {other}."
        return f"{verdict}\nThey differ on {found.differing:.0%} of traffic; {lead_words}."

    def as_json(self) -> dict[str, Json]:
        estimate, comparison = self.estimate(), self.comparison() if self.compared else None
        return {
            "topics": [
                {
                    "name": name,
                    "count": said,
                    "new": kind == drafts.NEW,
                    "lines": sorted(self.opened[at].line for at in rows),
                }
                for name, kind, said, rows, _ in self.topics
            ],
            "differ": len(set(self.differences)) if self.compared else None,
            "estimate": estimate
            and {
                "labels": estimate.labels,
                "right": estimate.right._asdict(),
                "out_of_scope": estimate.out_of_scope._asdict(),
            },
            "comparison": comparison
            and {
                "better": comparison.winner and self._engine(comparison.winner),
                "lead": comparison.lead._asdict(),
            },
        }

    def plan_teaching(self) -> SavePlan:
        """The draft's own save, and its labelled lines into the training files."""
        sample = set(labelled_so_far(self.rows, self.sample, is_labelled))
        labelled = [
            at for at, row in enumerate(self.rows) if row.intent and not (row.is_proposed or row.deleted)
        ]
        rows = (self.rows[at] for at in labelled if at not in sample)
        added = tuple(with_offsets(Case(row.text, row.intent, row.entities), self.language) for row in rows)
        if not added:
            raise InputError(
                "No line is labelled yet, but for the random sample, which is kept to test with."
            )
        own, taught = self.workspace.plan_save(), self._training_files().plan(Lesson("", added))
        kept = f"Left out, to test with: {counted(len(sample), 'line')} of the random sample." * bool(sample)
        return replace(
            taught,
            files=taught.files + own.files,
            parts=own.parts + taught.parts,
            note=f"{taught.note} {kept}".strip(),
        )

    def _training_files(self) -> TrainingFiles:
        return TrainingFiles(
            self._training, self.options, Elsewhere(self.workspace.path, False, self.language)
        )
