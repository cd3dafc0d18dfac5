"""Which expected entity values the model met in training. Those that it did flatter its recall."""

from collections import Counter
from collections.abc import Callable

from mtt_tui.diagnosis.asked import rated
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.verdicts import Kind
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.tally import rate


def never_seen(run: ScoredRun) -> Callable[[Annotation], bool] | None:
    """Whether no training entity, of any name, and no list has the value. `None` without training data."""
    if run.training is None:
        return None
    forms = set(run.training.listed)
    for sample in run.training.samples:
        forms.update(form for each in sample.entities or () for form in each.spellings)
    compared = run.rules.value_text
    seen = set(map(compared, forms))
    return lambda annotation: bool(annotation.words) and compared(annotation.words) not in seen


def value_overlap(run: ScoredRun) -> dict[str, Json] | None:
    """Counts of expected mentions, with recall for each side. `None` without training data or values."""
    is_new = never_seen(run)
    if is_new is None:
        return None
    expected: Counter[bool] = Counter()
    matched: Counter[bool] = Counter()
    for _, verdict in rated(run):
        for entity in verdict.entities:
            if entity.expected and entity.expected.words:
                new = is_new(entity.expected)
                expected[new] += 1
                matched[new] += entity.kind is Kind.MATCH
    if not expected:
        return None
    return {
        "values": expected.total(),
        "seen": expected[False],
        "unseen": expected[True],
        "seen_recall": rate(matched[False], expected[False]),
        "unseen_recall": rate(matched[True], expected[True]),
    }
