"""Everything that an NLU experiment needs to go on, even after its data and configs have changed on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.engines.pipelines import Pipeline
from mtt_tui.experiments.designs import Round
from mtt_tui.experiments.documents import read_document, write_document
from mtt_tui.experiments.manifest import Cell
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon, Original
from mtt_tui.runs.codec import by_name, case_from, each, reader, record_from
from mtt_tui.runs.record import RunRecord

FILE_NAME = "nlu_study.json"


@dataclass(frozen=True, slots=True)
class NluStudy:
    data: Dataset
    pipelines: tuple[Pipeline, ...]
    rounds: tuple[Round, ...]
    record: RunRecord
    """What the records of all its runs have in common."""

    def pipeline(self, cell: Cell) -> Pipeline:
        return next(pipeline for pipeline in self.pipelines if pipeline.name == cell.config)

    def training(self, cell: Cell) -> Dataset:
        """With all the synonyms, lookup tables, regexes and responses."""
        return replace(self.data, cases=self.cases(self.rounds[cell.round - 1].training[cell.percentage]))

    def test(self, cell: Cell) -> Dataset:
        return replace(self.data, cases=self.cases(self.rounds[cell.round - 1].test))

    def cases(self, positions: Sequence[int]) -> tuple[Case, ...]:
        return tuple(self.data.cases[position] for position in positions)

    def save(self, folder: Path) -> None:
        write_document(folder / FILE_NAME, replace(self, data=replace(self.data, problems=())))

    @staticmethod
    def load(folder: Path) -> "NluStudy":
        return read_document(folder / FILE_NAME, _study)


_lexicon = reader(Lexicon, lookups=by_name(tuple), regexes=by_name(tuple))
_dataset = reader(
    Dataset,
    path=Path,
    cases=each(case_from),
    lexicon=_lexicon,
    problems=tuple,
    originals=by_name(reader(Original)),
    proposals=each(case_from),
)
_round = reader(Round, test=tuple, training=lambda parts: {int(key): tuple(parts[key]) for key in parts})
_study = reader(
    NluStudy, data=_dataset, pipelines=each(reader(Pipeline)), rounds=each(_round), record=record_from
)
