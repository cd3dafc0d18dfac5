"""What changed between two runs, case by case."""

import json
import math
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mtt_tui.diagnosis.intervals import intervals, intervals_json
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.fixes.taught import taught_cases
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import BotAction, Expectation, Step, UserTurn
from mtt_tui.reports.headline import SCOPE_RATES, has_scope, span
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted

Pair = tuple[int, int]
"""A case's position in the earlier run, then in the later one."""
DIFF_FORMAT = 1
SIGNIFICANCE = 0.05
_EFFORT = ("latency", "tokens", "cost", "repeats")
TRIAL = "trial"
_MOST_NOISE = 0.05
"""The share of passes that retraining alone is taken to break at most. About 3% was measured."""


def pair_cases(before: Sequence[Case], after: Sequence[Case]) -> list[Pair]:
    """By text, clip and speaker, in the later run's order.

    Repeats of one utterance pair by their labels first, so that reordering them changes nothing.
    """
    keys: tuple[Callable[[Case], Hashable], ...] = (_utterance,)
    if any(case.occurrence for cases in (before, after) for case in cases):
        keys = (lambda case: (_utterance(case), _truth(case)), _utterance)
    partners: dict[int, int] = {}
    for key in keys:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for old in unpaired(before, partners.values()):
            waiting[key(before[old])].append(old)
        for new in unpaired(after, partners):
            if candidates := waiting.get(key(after[new])):
                partners[new] = candidates.popleft()
    return [(partners[new], new) for new in sorted(partners)]


def unpaired(cases: Sequence[Case], taken: Iterable[int]) -> list[int]:
    return sorted(set(range(len(cases))).difference(taken))


def _utterance(case: Case) -> Hashable:
    return case.text, case.audio, case.speaker


def _truth(case: Case) -> Hashable:
    return tuple(map(_step_truth, case.story.steps)) if case.story else _labels(case)


def _step_truth(step: Step) -> Hashable:
    """Without its line, so that a story may move."""
    if isinstance(step, UserTurn):
        return step.text, _labels(step), repr(step.metadata)
    if isinstance(step, Expectation):
        return repr(replace(step, line=0))
    return step.name if isinstance(step, BotAction) else (step.kind, step.name, repr(step.value), step.bare)


def _labels(case: Case | UserTurn) -> Hashable:
    """The labels, whatever the order of the entities and of their fields."""
    mentions = (
        json.dumps(
            [each.label, each.value, each.literal, each.canonical, each.formatted_literal], sort_keys=True
        )
        for each in case.entities or ()
    )
    others = frozenset(case.also_right if isinstance(case, Case) else ())
    return case.intent, others, case.entities is None, *sorted(mentions)


def same_truth(old: Case, new: Case) -> bool:
    written = [(case.expected_intents, case.entities, case.story) for case in (old, new)]
    return written[0] == written[1] or _truth(old) == _truth(new)


class Flips(NamedTuple):
    """Of some compared cases, how many changed their outcome."""

    cases: int
    fixed: int
    regressed: int
    p_value: float = 1.0

    @property
    def sentence(self) -> str:
        fixed, regressed = self.fixed, self.regressed
        if not fixed and not regressed:
            return f"Nothing fixed or regressed in {counted(self.cases, 'case')}."
        counts = f"{fixed:,} fixed, {regressed:,} regressed"
        is_sure = ", and unlikely by chance" if self.p_value < SIGNIFICANCE else ""
        return f"{counts}: {self._direction}{is_sure} ({p_words(self.p_value)})."

    @property
    def brief(self) -> str:
        """The verdict, for beside the counts."""
        if not (self.fixed or self.regressed):
            return "no change" if self.cases else "no verdict"
        return f"{self._direction} ({p_words(self.p_value)})"

    @property
    def _direction(self) -> str:
        if self.p_value >= SIGNIFICANCE:
            return "this could be chance"
        return "better" if self.fixed > self.regressed else "worse"


def p_words(p_value: float) -> str:
    if p_value >= SIGNIFICANCE:
        return f"p = {p_value:.2g}"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3g}"


@dataclass(frozen=True, slots=True)
class RunDiff:
    before: ScoredRun
    after: ScoredRun
    paired: int
    fixed: list[Pair]
    regressed: list[Pair]
    changed: list[Pair]
    """Failing in both runs, in different ways."""
    unanswered: list[Pair]
    """Without an answer in one run or both, and so neither fixed nor regressed."""
    added: list[int]
    removed: list[int]
    relabelled: int
    """How many paired cases have another truth in the later run."""
    caveats: list[str]
    unscored: int = 0
    """How many paired cases check nothing in one run or both."""
    taught: frozenset[int] = frozenset()
    """The later run's positions of the compared cases whose text or values have entered the training data."""
    unsteady: Sequence[Pair] = ()
    """Flipped, as they also do between the repeats of one run. They count in the verdict alone."""
    passed_before: frozenset[int] = frozenset()
    """The later run's positions of the compared cases that passed in the earlier one."""
    trial: Json = None
    """Where the later run is a tried fix of the earlier: its fair trial, whose `sentence` is the verdict."""

    @property
    def _flipped(self) -> tuple[list[Pair], list[Pair]]:
        """Leaving out the unsteady would flatter a noisy engine; chance flips as many each way."""
        up = [pair for pair in self.unsteady if outcome(self.after, pair[1])]
        down = [pair for pair in self.unsteady if not outcome(self.after, pair[1])]
        return self.fixed + up, self.regressed + down

    @property
    def of_taught(self) -> Flips:
        fixed, regressed = (sum(new in self.taught for _, new in each) for each in self._flipped)
        return Flips(len(self.taught), fixed, regressed)

    @property
    def untouched(self) -> Flips:
        """The cases that were not taught. They alone tell whether the model got better."""
        cases, fixed, regressed, _ = self.of_taught
        all_fixed, all_regressed = map(len, self._flipped)
        flips = Flips(self.compared - cases, all_fixed - fixed, all_regressed - regressed)
        is_leaning = self.taught and flips.regressed > flips.fixed
        return flips._replace(p_value=self._chance_of_loss(flips) if is_leaning else mcnemar(*flips[1:3]))

    def _chance_of_loss(self, untouched: Flips) -> float:
        """Retraining flips as many cases each way, but teaching takes failures out of the count.

        So chance is taken to fix only as many as the share of failures that is left. Where few are left,
        that says little. A loss then still counts if it outweighs all that luck could have fixed.
        """
        from scipy.special import bdtr

        passes = len(self.passed_before - self.taught)
        failures_left = (untouched.cases - passes) / (self.compared - len(self.passed_before) or math.inf)
        share = min(failures_left / (failures_left + passes / (len(self.passed_before) or 1) or 1), 0.5)
        in_proportion = 2 * float(bdtr(untouched.fixed, untouched.fixed + untouched.regressed, share))
        lucky = untouched.fixed + min(self.of_taught.fixed, int(_MOST_NOISE * passes))
        return min(in_proportion, mcnemar(min(lucky, untouched.regressed), untouched.regressed))

    @property
    def is_worse(self) -> bool:
        return self.untouched.regressed > self.untouched.fixed and self.untouched.p_value < SIGNIFICANCE

    @property
    def compared(self) -> int:
        return self.paired - len(self.unanswered) - self.unscored

    @property
    def p_value(self) -> float:
        return mcnemar(*map(len, self._flipped))

    @property
    def verdict_sentence(self) -> str:
        unsteady = f" Of these flips, {len(self.unsteady):,} also happen between repeats of one run."
        return self._verdict + unsteady if self.unsteady else self._verdict

    @property
    def _verdict(self) -> str:
        if self.trial:
            return str(self.trial["sentence"])
        if not self.paired:
            return "The runs have no case in common."
        if not self.compared:
            return f"No case {'is scored' if self.unscored else 'has an answer'} in both runs."
        if not self.taught:
            return self.untouched.sentence
        cases, fixed, regressed, _ = self.of_taught
        taught = (
            f"{counted(cases, 'case was', 'cases were')} taught ({fixed:,} fixed, {regressed:,} regressed)"
        )
        if not self.untouched.cases:
            return f"No verdict: {taught}, and no other is left to judge by."
        others = self.untouched
        flips = others.sentence if others.fixed or others.regressed else "nothing fixed or regressed."
        return f"{taught}. Of the {others.cases:,} untouched, {flips}"

    @property
    def has_scope(self) -> bool:
        return has_scope(self.before.summary()) or has_scope(self.after.summary())

    def side_of(self, old: int | None, new: int | None) -> tuple[ScoredRun, int]:
        """Where to read a case: in the later run, if it is there."""
        if new is not None:
            return self.after, new
        assert old is not None
        return self.before, old

    def require_pairs(self) -> None:
        if not self.paired:
            remedy = "Cases pair by text, clip and speaker: compare two runs of one truth file."
            raise InputError(f"The runs have no case in common. {remedy}")

    def as_json(self) -> dict[str, Json]:
        kinds = ("fixed", "regressed", "changed", "unanswered", "unsteady")
        groups = {name: getattr(self, name) for name in kinds}
        before, after = dict(self.before.summary()), dict(self.after.summary())
        return {
            "format": DIFF_FORMAT,
            "before": str(self.before.folder),
            "after": str(self.after.folder),
            **{name: len(pairs) for name, pairs in groups.items()},
            "added": len(self.added),
            "removed": len(self.removed),
            "paired": self.paired,
            "unscored": self.unscored,
            "relabelled": self.relabelled,
            "p_value": self.p_value,
            "taught": len(self.taught),
            "untouched": {
                "count": self.untouched.cases,
                "fixed": self.untouched.fixed,
                "regressed": self.untouched.regressed,
                "p_value": self.untouched.p_value,
            },
            **{key: {"before": before[key], "after": after[key]} for key in _EFFORT},
            "scope": {"before": _scope_json(self.before), "after": _scope_json(self.after)},
            "trial": self.trial,
            "verdict": self.verdict_sentence,
            "caveats": self.caveats,
            "lines": {
                **{name: [self.after.cases[new].line for _, new in pairs] for name, pairs in groups.items()},
                "taught": [self.after.cases[position].line for position in sorted(self.taught)],
                "added": [self.after.cases[position].line for position in self.added],
                "removed": [self.before.cases[position].line for position in self.removed],
            },
        }


def _scope_json(run: ScoredRun) -> dict[str, Json]:
    found = intervals_json(run)
    return run.summary()["scope"] | {"intervals": {key.partition(".")[2]: found[key] for key in SCOPE_RATES}}


def scope_intervals(run: ScoredRun) -> str:
    found = intervals(run)
    return "  ".join(f"{name} {span(*ends)}" for key, name in SCOPE_RATES.items() if (ends := found[key]))


def diff_runs(before: ScoredRun, after: ScoredRun) -> RunDiff:
    pairs = pair_cases(before.cases, after.cases)
    fixed, regressed, changed, unanswered, unsteady = [], [], [], [], []
    scored = [(old, new) for old, new in pairs if not (_unscored(before, old) or _unscored(after, new))]
    for pair in scored:
        passed, passes = outcome(before, pair[0]), outcome(after, pair[1])
        if passed is None or passes is None:
            unanswered.append(pair)
        elif passed != passes and (before.flips(pair[0]) or after.flips(pair[1])):
            unsteady.append(pair)
        elif passes and not passed:
            fixed.append(pair)
        elif passed and not passes:
            regressed.append(pair)
        elif not passes and _wrong_answer(before, pair[0]) != _wrong_answer(after, pair[1]):
            changed.append(pair)
    relabelled = {(old, new) for old, new in pairs if not same_truth(before.cases[old], after.cases[new])}
    flipped = len(relabelled.intersection(fixed + regressed))
    diff = RunDiff(
        before,
        after,
        paired=len(pairs),
        fixed=fixed,
        regressed=regressed,
        changed=changed,
        unanswered=unanswered,
        added=unpaired(after.cases, (new for _, new in pairs)),
        removed=unpaired(before.cases, (old for old, _ in pairs)),
        relabelled=len(relabelled),
        caveats=_caveats(before, after, len(relabelled), flipped, len(unanswered), len(pairs) - len(scored)),
        unscored=len(pairs) - len(scored),
        taught=frozenset(taught_cases(before, after) & {new for _, new in set(scored) - set(unanswered)}),
        unsteady=unsteady,
        passed_before=frozenset(new for old, new in set(scored) - set(unanswered) if outcome(before, old)),
        trial=_trial_of(before, after),
    )
    if (fixed or regressed) and any(map(_may_vary_unmeasured, (before, after))):
        diff.caveats.append("A language model may answer otherwise each time. --repeat 3 measures how often.")
    return diff


def _trial_of(before: ScoredRun, after: ScoredRun) -> Json:
    is_its_try = after.folder.absolute().parent.parent == before.folder.absolute()
    return after.store.load(TRIAL) if is_its_try else None


def outcome(run: ScoredRun, position: int) -> bool | None:
    """Whether the case passed; `None` if an engine gave no answer, or it checks nothing."""
    verdict = run.verdicts[position]
    return verdict.is_pass if verdict and verdict.is_answered and not verdict.unscored else None


def _unscored(run: ScoredRun, position: int) -> bool:
    verdict = run.verdicts[position]
    return verdict is not None and verdict.unscored


def mcnemar(fixed: int, regressed: int) -> float:
    """The exact two-sided p-value: the chance of so uneven a split if each change were a coin toss."""
    fewer, changes = min(fixed, regressed), fixed + regressed
    if changes - 2 * fewer <= 1:
        return 1.0
    # The binomial tail, from its largest term down, until the rest is too small for a float to show.
    term, tail = math.comb(changes, fewer), 0
    while term > tail >> 64:
        tail += term
        term = term * fewer // (changes - fewer + 1)
        fewer -= 1
    return 2 * tail / (1 << changes)


def _wrong_answer(run: ScoredRun, position: int) -> object:
    verdict = run.verdicts[position]
    return verdict and verdict.asr_fallback, run.wrong_answer(position)


def _may_vary_unmeasured(run: ScoredRun) -> bool:
    return nlu_abilities(run.record.spec).is_prompted and not run.repeats.done


def _is_end_to_end(run: ScoredRun) -> bool:
    return any(verdict.utterances for verdict in run.verdicts if verdict)


def _caveats(
    before: ScoredRun, after: ScoredRun, relabelled: int, flipped: int, unanswered: int, unscored: int
) -> list[str]:
    old, new = before.record.spec, after.record.spec
    notes = []
    if old.mode is not new.mode:
        notes.append(f"The modes differ: {old.mode.title_text}, then {new.mode.title_text}.")
    elif before.rules.describe() != after.rules.describe() or old.scoring.adjmap != new.scoring.adjmap:
        notes.append("The scoring rules differ, so a change may not be the engine's.")
    if old.mode is new.mode and new.mode.uses_bot and _is_end_to_end(before) != _is_end_to_end(after):
        notes.append("Only one of the runs checked NLU, so a change may not be the bot's.")
    if relabelled:
        notes.append(
            f"The truth differs for {counted(relabelled, 'case')}, {flipped:,} of them fixed or regressed."
        )
    if unanswered:
        notes.append(f"{counted(unanswered, 'case')} with no answer in one run or both: not compared.")
    if unscored:
        notes.append(f"{counted(unscored, 'case')} with nothing to check in one run or both: not compared.")
    return notes
