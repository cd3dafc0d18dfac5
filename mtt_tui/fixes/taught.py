"""Which cases the training data has been told the answer to, between two runs."""

from collections import defaultdict
from collections.abc import Hashable

from mtt_tui.fixes.change_list import saved_lessons
from mtt_tui.fixes.lesson import merged
from mtt_tui.formats.table.annotation import format_annotation
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.runs.record import Training
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.normalise import text_identity


def taught_cases(before: ScoredRun, after: ScoredRun) -> set[int]:
    """Positions in `after` of the cases whose text, or one of whose values, is new in the training data."""
    if not after.rules.mode.uses_nlu:
        return set()
    old, now = before.training or Training(()), after.training if before.training else None
    # Where an engine is trained elsewhere, only the changes that were saved for it tell what it has learned.
    saved = [] if now else merged(saved_lessons(before)).rows
    had = set(map(identity, old.samples))
    samples = [
        each for each in (now.samples if now else [new for _, new in saved]) if identity(each) not in had
    ]
    compared, language = after.rules.value_text, after.rules.language
    listed = set(map(compared, now.listed if now else ())) - set(map(compared, old.listed))
    if not (samples or listed):
        return set()
    known = {(e.name, compared(e.words)) for sample in old.samples for e in sample.entities or ()}
    values = defaultdict(set)
    for entity in (entity for sample in samples for entity in sample.entities or () if entity.words):
        if (entity.name, compared(entity.words)) not in known:
            values[entity.name].add(compared(entity.words))
    texts = {text_identity(sample.text, language) for sample in samples}

    def has_new_value(entity: Annotation, text: str) -> bool:
        spellings, new = set(map(compared, entity.spellings)), values[entity.name.partition(".")[0]]
        unquoted = not entity.literal and any(f" {value} " in f" {text} " for value in new)
        return unquoted or not (spellings.isdisjoint(new) and spellings.isdisjoint(listed))

    return {
        position
        for position, case in enumerate(after.cases)
        if (text := text_identity(case.text, language)) in texts
        or any(has_new_value(entity, text) for entity in case.entities or ())
    }


def identity(sample: Case) -> Hashable:
    """What a sample teaches, wherever it stands."""
    return sample.text, sample.intent, format_annotation(sample.entities or ())
