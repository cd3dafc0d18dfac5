"""A run's figures by intent, entity, action, speaker and slice, and what its stories reach."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mtt_tui.diagnosis.asked import Positions, asked, rated
from mtt_tui.model.cases import ACCEPTABLE, REVIEW, Case, base_intent
from mtt_tui.model.drafts import AGAINST, ANSWER, DRAW, PLACE
from mtt_tui.model.outcomes import Status
from mtt_tui.model.stories import LISTEN, BotAction, UserTurn
from mtt_tui.model.verdicts import Kind, Verdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.tally import pass_counts, rate, word_error_rate

NO_INTENT = "(no intent)"
NO_ENTITY = "(none)"
NO_SPEAKER = "(no speaker)"
NO_VALUE = "(empty)"
_FEW_VALUES, _MOST_VALUES = 4, 200

_Pair = tuple[int, str, str | None]
"""A position, with one label as expected and as found."""


@dataclass(frozen=True, slots=True)
class Scores:
    """`support`, `predicted` and their rates count labels; the rest describe the cases at `positions`."""

    name: str
    support: int
    predicted: int
    precision: float | None
    recall: float | None
    f1: float | None
    cases: int
    failed: int
    """The cases that lower the pass rate, so also server errors and ASR fallbacks."""
    pass_rate: float | None
    word_error_rate: float | None
    positions: Positions
    intent_accuracy: float | None = None
    wrong_at: Positions = ()
    """Those of its cases in which this very label is wrong. The others that fail, fail for another."""


@dataclass(frozen=True, slots=True)
class Confusion:
    expected: str
    got: str
    count: int
    share: float
    """Of the expected label's support; for an entity that nobody expected, of the times it was found."""
    positions: Positions


class _Mark(NamedTuple):
    """What one case adds to one row."""

    name: str
    position: int
    listed: bool = True
    support: int = 0
    predicted: int = 0
    right: int = 0


def by_intent(run: ScoredRun) -> list[Scores]:
    """A row's cases are those that expect the intent; if none does, those that got it."""
    if run.rules.mode.uses_bot:
        return _label_rows(list(_intent_pairs(run)), run)
    if not run.rules.mode.uses_nlu:
        return []
    verdicts = dict(asked(run))
    wanted = {p: run.rules.intent_name(intent) for p in verdicts if (intent := run.cases[p].intent)}
    expected_names = set(wanted.values())
    marks = []
    for position, name in wanted.items():
        verdict = verdicts[position]
        if verdict.counted_classes is None or verdict.asr_fallback:
            marks.append(_Mark(name, position))
            continue
        marks += _pair_marks(position, *verdict.counted_classes, expected_names)
    return _rows(marks, verdicts)


def by_action(run: ScoredRun) -> list[Scores]:
    """A row's stories are those that expect the action; if none does, those that got it."""
    return _label_rows(list(_action_pairs(run)), run)


def by_entity(run: ScoredRun) -> list[Scores]:
    """A row's cases are those in which the entity was expected or found."""
    verdicts = dict(asked(run))
    marks = [mark for position, verdict in verdicts.items() for mark in _entity_marks(position, verdict)]
    return _rows(marks, verdicts)


def by_speaker(run: ScoredRun) -> list[Scores]:
    """Precision, recall and F1 are those of the speaker's entities. Empty if the truth names no speaker."""
    if not any(case.speaker for case in run.cases):
        return []
    return _by_group(run, lambda case: case.speaker or NO_SPEAKER)


def by_column(run: ScoredRun, column: str) -> list[Scores]:
    """As `by_speaker`, for one of the truth file's other columns."""
    return _by_group(run, lambda case: dict(case.columns).get(column, NO_VALUE))


def slice_columns(run: ScoredRun) -> list[str]:
    """Those that part the cases into a few groups, unlike an id or a comment."""
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in run.cases:
        for column, cell in case.columns:
            values[column][cell] += 1
    return [
        column
        for column, counts in values.items()
        if column not in (REVIEW, ACCEPTABLE, DRAW, PLACE, *run.answer_columns)
        and not column.startswith((ANSWER, AGAINST))
        and (len(counts) > 1 or counts.total() < len(run.cases))
        and len(counts) <= max(_FEW_VALUES, min(_MOST_VALUES, counts.total() // 2))
    ]


def _by_group(run: ScoredRun, group_of: Callable[[Case], str]) -> list[Scores]:
    verdicts = dict(asked(run))
    marks = []
    for position, verdict in verdicts.items():
        group = group_of(run.cases[position])
        marks.append(_Mark(group, position))
        marks += [_Mark(group, *mark[1:]) for mark in _entity_marks(position, verdict)]
    return _rows(marks, verdicts)


def confusions(run: ScoredRun) -> list[Confusion]:
    """The intent confusion matrix without its diagonal, largest cell first."""
    return _off_diagonal(_intent_pairs(run))


def action_confusions(run: ScoredRun) -> list[Confusion]:
    return _off_diagonal(_action_pairs(run))


def entity_confusions(run: ScoredRun) -> list[Confusion]:
    """Mentions under the wrong name. `NO_ENTITY` is the other side of a missed or an extra one."""
    cells: dict[tuple[str, str], list[int]] = defaultdict(list)
    support: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    for position, verdict in rated(run):
        for entity in verdict.entities:
            if entity.kind is not Kind.UNSCORED:
                expected, got = entity.name if entity.expected else NO_ENTITY, entity.got_name or NO_ENTITY
                support[expected] += 1
                predicted[got] += 1
                if expected != got:
                    cells[expected, got].append(position)
    return _largest_first(
        _confusion((expected, got), found, predicted[got] if expected == NO_ENTITY else support[expected])
        for (expected, got), found in cells.items()
    )


def _intent_pairs(run: ScoredRun) -> Iterator[_Pair]:
    for position, verdict in rated(run):
        if verdict.intent_classes:
            yield position, *verdict.intent_classes


def _action_pairs(run: ScoredRun) -> Iterator[_Pair]:
    for position, verdict in asked(run):
        for step in verdict.actions:
            yield position, step.expected or "", step.expected if step.right else step.got


def _label_rows(pairs: list[_Pair], run: ScoredRun) -> list[Scores]:
    expected_names = {expected for _, expected, _ in pairs}
    marks = [mark for pair in pairs for mark in _pair_marks(*pair, expected_names)]
    return _rows(marks, dict(asked(run)))


def _pair_marks(position: int, expected: str, got: str | None, expected_names: set[str]) -> Iterator[_Mark]:
    yield _Mark(expected, position, True, 1, got == expected, got == expected)
    if got is not None and got != expected:
        yield _Mark(got, position, got not in expected_names, predicted=1)


def _off_diagonal(pairs: Iterable[_Pair]) -> list[Confusion]:
    cells: dict[tuple[str, str], list[int]] = defaultdict(list)
    support: Counter[str] = Counter()
    for position, expected, got in pairs:
        support[expected] += 1
        if got != expected:
            cells[expected, got or NO_INTENT].append(position)
    return _largest_first(_confusion(pair, found, support[pair[0]]) for pair, found in cells.items())


def _confusion(pair: tuple[str, str], found: list[int], whole: int) -> Confusion:
    return Confusion(*pair, len(found), len(found) / whole, tuple(dict.fromkeys(found)))


def _largest_first(cells: Iterable[Confusion]) -> list[Confusion]:
    return sorted(cells, key=lambda cell: (-cell.count, -cell.share, cell.expected, cell.got))


def _entity_marks(position: int, verdict: Verdict) -> Iterator[_Mark]:
    if verdict.asr_fallback or verdict.status is Status.SERVER_FAILED:
        return
    for entity in (entity for utterance in verdict.utterances for entity in utterance.entities):
        if entity.kind is Kind.MATCH:
            yield _Mark(entity.name, position, True, 1, 1, 1)
        elif entity.kind.is_error:
            if entity.expected:
                yield _Mark(entity.name, position, support=1)
            if entity.got:
                yield _Mark(entity.got_name or entity.name, position, predicted=1)


def _rows(marks: Iterable[_Mark], verdicts: dict[int, Verdict]) -> list[Scores]:
    """One row for each name, in their order."""
    by_name: defaultdict[str, list[_Mark]] = defaultdict(list)
    for mark in marks:
        by_name[mark.name].append(mark)
    return [_row(name, by_name[name], verdicts) for name in sorted(by_name)]


def _row(name: str, marks: list[_Mark], verdicts: dict[int, Verdict]) -> Scores:
    support = sum(mark.support for mark in marks)
    predicted = sum(mark.predicted for mark in marks)
    right = sum(mark.right for mark in marks)
    positions = tuple(dict.fromkeys(mark.position for mark in marks if mark.listed))
    own = [verdicts[position] for position in positions]
    passed, scored = pass_counts(own)
    wrong = (m.position for m in marks if m.listed and (m.support or m.predicted) and not m.right)
    understood = (each for verdict in own if not verdict.asr_fallback for each in verdict.utterances)
    intents = [each.intent_right for each in understood if each.intent_right is not None]
    return Scores(
        name,
        support,
        predicted,
        precision=rate(right, predicted),
        recall=rate(right, support),
        f1=rate(2 * right, support + predicted),
        cases=len(own),
        failed=scored - passed,
        pass_rate=rate(passed, scored),
        word_error_rate=word_error_rate(own),
        positions=positions,
        intent_accuracy=rate(sum(intents), len(intents)),
        wrong_at=tuple(dict.fromkeys(wrong)),
    )


@dataclass(frozen=True, slots=True)
class Coverage:
    """Every name of the domain, with the stories that expect it, whether they pass or not."""

    intents: dict[str, Positions]
    actions: dict[str, Positions]

    @property
    def untested_intents(self) -> list[str]:
        return [name for name, positions in self.intents.items() if not positions]

    @property
    def untested_actions(self) -> list[str]:
        return [name for name, positions in self.actions.items() if not positions]


def coverage(run: ScoredRun) -> Coverage | None:
    """`None` unless it is a story run that knows the bot's domain."""
    domain = run.domain
    if not domain:
        return None
    intents: dict[str, set[int]] = defaultdict(set)
    actions: dict[str, set[int]] = defaultdict(set)
    for position, case in enumerate(run.cases):
        for step in case.story.steps if case.story else ():
            if isinstance(step, UserTurn) and step.intent:
                intents[step.intent].add(position)
                intents[base_intent(step.intent)].add(position)
            elif isinstance(step, BotAction) and step.name != LISTEN:
                actions[step.name].add(position)
                actions[base_intent(step.name)].add(position)
    # The user who asks `faq/pets` is answered by `utter_faq/pets`, though the story says only `utter_faq`.
    for intent in (name for name in intents if "/" in name):
        actions[f"utter_{intent}"] |= intents[intent] & actions[f"utter_{base_intent(intent)}"]
    return Coverage(
        _reached(domain["intents"], intents), _reached(set(domain["actions"]) - {LISTEN}, actions)
    )


def _reached(names: Iterable[str], found: Mapping[str, set[int]]) -> dict[str, Positions]:
    return {name: tuple(sorted(found.get(name, ()))) for name in sorted(names)}
