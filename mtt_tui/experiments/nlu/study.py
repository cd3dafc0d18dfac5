"""Everything that an NLU experiment needs to go on, even after its data and configs have changed on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mtt_tui.engines.pipelines import Pipeline
from mtt_tui.experiments.designs import Round
from mtt_tui.experiments.documents import read_document, write_document
from mtt_tui.experiments.manifest import Cell
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon, Original
from mtt_tui.runs import codec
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


def _study(stored: dict[str, Any]) -> NluStudy:
    return NluStudy(
        _dataset(stored["data"]),
        tuple(Pipeline(**pipeline) for pipeline in stored["pipelines"]),
        tuple(
            Round(tuple(each["test"]), {int(key): tuple(part) for key, part in each["training"].items()})
            for each in stored["rounds"]
        ),
        codec.record_from(stored["record"]),
    )


def _dataset(data: dict[str, Any]) -> Dataset:
    lexicon = data["lexicon"]
    for table in ("lookups", "regexes"):
        lexicon[table] = {name: tuple(items) for name, items in lexicon[table].items()}
    data["path"], data["lexicon"] = Path(data["path"]), Lexicon(**lexicon)
    data["cases"] = tuple(map(codec.case_from, data["cases"]))
    data["originals"] = {key: Original(**original) for key, original in data["originals"].items()}
    return Dataset(**data)
