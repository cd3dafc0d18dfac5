"""The options that are made from the run's own cases, and so are judged by folds."""

from dataclasses import replace
from typing import Self

from mtt_tui.diagnosis.asked import with_places
from mtt_tui.diagnosis.suspects.find import find_suspects
from mtt_tui.diagnosis.suspects.suspicion import SuspicionKind
from mtt_tui.diagnosis.thresholds import Answered, Curve
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.remedies import add_as_samples
from mtt_tui.formats.registry import format_of
from mtt_tui.improving.folds import FOLDS, Fold
from mtt_tui.improving.option import NotTried, Option, Setting
from mtt_tui.improving.results import Improvement
from mtt_tui.model.annotations import Json
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.confidence import engine_advice
from mtt_tui.reports.headline import engine_names
from mtt_tui.reports.trial import Trial, Verdicts
from mtt_tui.runs.runner import gathered
from mtt_tui.text.display import counted, percent
from mtt_tui.text.normalise import text_identity

_SLIPS = (SuspicionKind.TYPO, SuspicionKind.UNANNOTATED)


class Threshold(Option):
    kind = "threshold"

    @classmethod
    def offered(cls, setting: Setting) -> list[Self]:
        if not setting.run.rules.mode.uses_nlu:
            return []
        if not any(verdict.confidence is not None for verdict in setting.cases.before.values()):
            raise NotTried("The engine gives no confidences.")
        return [cls(setting)]

    async def tried(self) -> Improvement:
        run, cases = self.run, self.cases
        points = Curve(run, cases.rules, cases.before.items()).every.points
        after: dict[int, Verdict] = {}
        for fold in cases.folds():
            best = Answered(point for point in points if point.position in fold.sources).best_threshold
            rules = cases.rules_with({"threshold": best or None})
            after |= cases.judged({at: run.answers[at] for at in fold.tested}, rules)
        best, trial = Answered(points).best_threshold, cases.trial(cases.before, after)
        judged_on = engine_names(run.summary())
        settings: dict[str, Json]
        if not best:
            settings = {"threshold": None} if run.rules.options.threshold else {}
            why = "No threshold gets more of these cases right."
            return Improvement(
                self.kind, "Reject nothing by a threshold", trial, judged_on, [why], None, settings
            )
        named = cases.rules.options.reject_intent
        settings = {**({"reject_intent": named} if named else {}), "threshold": best}
        details = [engine_advice(run, best, None)]
        return Improvement(
            self.kind, f"Reject answers under {best:g}", trial, judged_on, details, None, settings
        )


class AddCases(Option):
    """Right and wrong alike: the failures alone would skew the model."""

    kind = "add_cases"
    trainings, rounds = FOLDS + 2, 2

    async def tried(self) -> Improvement:
        learner, folds, (fit, left_out) = self.setting.learner, self.cases.folds(), self._fit_to_teach()
        whole = add_as_samples(self.run, fit)
        if not (whole and (lesson := whole.made_from(folds[0].sources))):
            raise NotTried("No case is fit to be a new training sample.")
        before, after = await gathered([self.setting.control(), learner.by_folds(whole, folds)])
        trial, count = self.cases.trial(before, after), counted(len(lesson.rows), "case")
        details = [
            f"It adds {count} to {learner.data.path.name}, and leaves {len(folds[0].tested):,} to test with.",
            *([f"Not added, as their labels are in doubt or partial: {left_out:,}."] if left_out else []),
            await self._curve(whole, folds, trial, before, after),
        ]
        lesson = replace(lesson, title=f"{count} added to training")
        return Improvement(
            self.kind, "Train on four fifths of these cases", trial, learner.title, details, lesson
        )

    def _fit_to_teach(self) -> tuple[list[int], int]:
        """The cases that training lacks and can take, and how many others it lacks."""
        run, data = self.run, self.setting.learner.data
        known = {text_identity(sample.text, run.rules.language) for sample in data.cases}
        new = [at for at, text in self.cases.texts.items() if text not in known]
        slips = {at for at, doubts in find_suspects(run).items() if any(d.kind in _SLIPS for d in doubts)}
        marks_words, unseen = format_of(data).markup, set(self.cases.unseen)

        def is_whole(position: int) -> bool:
            """A sample that leaves an entity unmarked teaches the engine to miss it."""
            if (entities := with_places(run, position).entities) is None:
                return not (marks_words and (position in unseen or self.cases.before[position].entities))
            return not marks_words or all(entity.end is not None for entity in entities)

        fit = [at for at in new if at not in slips and is_whole(at)]
        return fit, len(new) - len(fit)

    async def _curve(
        self, whole: Lesson, folds: list[Fold], trial: Trial, before: Verdicts, after: Verdicts
    ) -> str:
        """Two more trainings, each on two folds, judge every case with half as many added."""
        if trial.verdict != "better" or len(folds) < FOLDS:
            return "The gain is too small, or the cases too few, to show that labelling more would help."
        first, second, rest = (
            frozenset(at for fold in part for at in fold.tested)
            for part in (folds[:2], folds[2:4], folds[2:])
        )
        unseen = self.cases.unseen
        halves = [
            self.cases.fold_of(sorted(rest), first.union(unseen[::2])),
            self.cases.fold_of(sorted(first), second.union(unseen[1::2])),
        ]
        half = await self.setting.learner.by_folds(whole, halves, before)
        step = Trial.of(half, after, self.cases.texts)
        rates = "{} with none, {} with half, {} with all".format(
            *map(percent, (trial.now, step.now, step.expected))
        )
        if step.verdict == "better":
            return f"More labelled cases would still help: {rates}."
        return f"More labelled cases may add little: {rates}, and that last step could be chance."
