"""SLURP: JSON lines, each a sentence with its recordings."""

from functools import partial

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.vendors.collector import Collector, filled
from mtt_tui.formats.vendors.inline_marks import marked_text
from mtt_tui.formats.vendors.json_records import Record
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset


def read_slurp(file: TextFile) -> Dataset:
    data, clips = Collector(file.path), list[str]()
    data.each(data.json_lines(file), partial(_add_row, data, clips))
    if len(clips) > (heard := sum(bool(case.audio) for case in data.cases)):
        data.warn(
            f"a speech run hears each sentence's first recording: {heard:,} of the {len(clips):,} named."
        )
    return data.dataset("slurp", file.digest)


def _add_row(data: Collector, clips: list[str], row: Record) -> None:
    text, entities = marked_text(data, row, "sentence", "sentence_annotation")
    # As in SLURP's own scorer: some rows' `intent` lacks the scenario.
    scenario = row.name("scenario")
    intent = f"{scenario}_{row.name('action')}"
    own = [recording.name("file") for recording in row.records("recordings")]
    columns = filled(scenario=scenario)
    data.add(Case(text, intent, entities, audio=own[0] if own else "", line=row.line, columns=columns))
    clips += own
