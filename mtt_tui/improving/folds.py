"""The cases that changes are judged on, in folds, so that each is judged by a change that never saw it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from mtt_tui.diagnosis.asked import asked
from mtt_tui.experiments.sampling import dealt
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answers, NoAnswer, Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.trial import Trial, Verdicts
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.stages import heard_speech
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rules import Rules
from mtt_tui.text.display import counted
from mtt_tui.text.normalise import text_identity

FOLDS = 5
_USUAL_OVERLAP = 0.1
"""Any traffic repeats a few training samples. More than this share is the training data itself."""


class Fold(NamedTuple):
    tested: Sequence[int]
    sources: frozenset[int]
    """The cases that a change for this fold may be made from."""


class TrialCases:
    def __init__(self, run: ScoredRun) -> None:
        self.run, self.notes = run, list[str]()
        self.options = 1
        """How many changes are tried on them."""
        self.settings: dict[str, Json] = {}
        """The scoring options that hold here, and not in the run."""
        if label := run.unlearned_label():
            self.settings["reject_intent"] = label["name"]
            self.notes.append(
                f"The engine never gives {label['name']}, so that is taken to mean out of scope."
            )
        self.rules = self.rules_with({})
        self.positions = [at for at, verdict in asked(run) if verdict.is_answered and not verdict.unscored]
        seen = set(self.positions).intersection(run.record.in_training or ())
        if len(seen) > _USUAL_OVERLAP * len(self.positions):
            self.positions = [at for at in self.positions if at not in seen]
            self.notes.append(f"Left out, as they are training samples: {counted(len(seen), 'case')}.")
        self.unseen = [at for at, case in enumerate(run.cases) if case.is_unseen and not case.deleted]
        """A draft's rows that may be learned, and never judge."""
        self.texts = {
            at: text_identity(run.cases[at].text, self.rules.language) or run.cases[at].key
            for at in (*self.positions, *self.unseen)
        }

    def require_enough(self) -> None:
        if len({self.texts[at] for at in self.positions}) < 2:
            raise InputError(
                "Too few answered cases are new to the model to judge a change by. Run a truth file that it"
                " was not trained on, or only the excluded samples with -eo.",
                self.run.folder,
            )

    def learned_by(self, samples: Iterable[Case]) -> int:
        """How many of them are among these samples, if that is more than any traffic repeats."""
        known = {text_identity(each.text, self.rules.language) for each in samples if not each.excluded}
        count = sum(self.texts[at] in known for at in self.positions)
        return count if count > _USUAL_OVERLAP * len(self.positions) else 0

    def rules_with(self, settings: Mapping[str, Json]) -> Rules:
        own = self.run.rules
        options = replace(own.options, **{**self.settings, **settings})
        if options == own.options:
            return own
        return Rules(options, own.mode, self.run.cases, use_asr_results=own.use_asr_results)

    @cached_property
    def before(self) -> dict[int, Verdict]:
        """Of the run's own answers."""
        return self.judged({at: self.run.answers[at] for at in self.positions})

    def judged(self, answers: Mapping[int, Answers], rules: Rules | None = None) -> dict[int, Verdict]:
        return {at: judge(self.run.cases[at], each, rules or self.rules) for at, each in answers.items()}

    def nlu_text(self, position: int) -> str:
        """What ASR heard stays, so that NLU is all that differs."""
        heard = heard_speech(self.run.answers[position], self.run.record.spec)
        return heard.text if heard else self.run.cases[position].text

    def understood(
        self, positions: Collection[int], by_text: Mapping[str, Prediction | NoAnswer]
    ) -> Verdicts:
        answers = self.run.answers
        return self.judged({at: Answers(answers[at].asr, by_text[self.nlu_text(at)]) for at in positions})

    def trial(self, before: Verdicts, after: Verdicts) -> Trial:
        return Trial.of(before, after, self.texts, self.options)

    def folds(self, fewest: int = FOLDS) -> list[Fold]:
        """By speaker, if there are `fewest` and they mostly say different things. Else by text."""
        if len(parts := self._by_speaker()) >= fewest:
            folds = list(map(self.fold_of, parts))
            if all(2 * len(fold.sources) >= len(self.positions) - len(fold.tested) for fold in folds):
                return folds
        by_text = dealt(self.run.cases, self.positions, FOLDS, 0, self.rules.language)
        return [self.fold_of(part) for part in by_text if part]

    def _by_speaker(self) -> list[Sequence[int]]:
        speakers = {at: self.run.cases[at].speaker for at in self.positions if self.rules.mode.uses_asr}
        parts: list[list[int]] = [[] for _ in range(FOLDS)]
        for speaker, _ in Counter(speakers.values()).most_common():
            min(parts, key=len).extend(at for at, own in speakers.items() if own == speaker)
        # The smallest comes first, since that is the one to hold back.
        return sorted(filter(None, parts), key=len)

    def fold_of(self, tested: Sequence[int], among: Collection[int] = ()) -> Fold:
        own = {self.texts[at] for at in tested}
        return Fold(tested, frozenset(at for at in among or self.texts if self.texts[at] not in own))
