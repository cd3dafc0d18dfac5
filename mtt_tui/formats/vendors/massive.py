"""Amazon's MASSIVE: JSON lines, with the three partitions of a locale in one file."""

from functools import partial

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.vendors.collector import Collector, filled
from mtt_tui.formats.vendors.inline_marks import marked_text
from mtt_tui.formats.vendors.json_records import Record
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset


def read_massive(file: TextFile) -> Dataset:
    data = Collector(file.path)
    data.each(data.json_lines(file), partial(_add_row, data))
    return data.dataset("massive", file.digest)


def _add_row(data: Collector, row: Record) -> None:
    text, entities = marked_text(data, row, "utt", "annot_utt")
    partition = row.text("partition").strip().lower()
    case = Case(
        text,
        row.text("intent").strip() or None,
        entities,
        line=row.line,
        # Published figures come from models that learned from `train` alone.
        excluded=partition not in ("", "train"),
        columns=filled(partition=partition, scenario=row.text("scenario")),
    )
    data.add(case, row.text("locale"))
