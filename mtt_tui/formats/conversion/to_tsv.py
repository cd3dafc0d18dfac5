"""Any data as a truth TSV."""

from mtt_tui.formats.conversion.losses import (
    Losses,
    Written,
    lose_excluded_marks,
    lose_lexicon,
    lose_rasa_extras,
)
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.model.dataset import Dataset, Lexicon


def as_tsv(dataset: Dataset, losses: Losses) -> Written:
    lose_excluded_marks(dataset, losses)
    lose_rasa_extras(dataset, losses)
    lose_lexicon(dataset.lexicon, Lexicon(), losses)
    for case in dataset.cases:
        for entity in case.entities or ():
            if entity.start is not None and entity.literal and case.text.count(entity.literal) > 1:
                losses.of_case("entity", "no longer tied to one of several like words", case, entity.label)
    return Written(format_truth(dataset.rows), dataset.rows)
