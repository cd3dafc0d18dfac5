"""Amazon's MASSIVE, and SLURP from which it comes: JSON lines with `[type : words]` marks."""

import re
from functools import partial

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.vendors.collector import Collector, filled, joined, moved
from mtt_tui.formats.vendors.json_records import Record
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError

_MARK = re.compile(r"\[ *+([^\s\[\]:]++) *+:([^\[\]]*+)\]")


def marked_text(
    data: Collector, row: Record, plain_key: str, marked_key: str
) -> tuple[str, tuple[Annotation, ...] | None]:
    """The row's plain text, with the entities of its marked one."""
    text = row.text(plain_key)
    if not (marked := row.text(marked_key)).strip():
        return text, None
    pieces = _MARK.split(marked)
    parts = [(pieces[0], "")]
    for name, words, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts += [(words.strip(), name), (after, "")]
    unmarked, entities = joined(parts)
    if (placed := moved(entities, unmarked, text)) is not None:
        return text, placed
    if "[" in unmarked or "]" in unmarked:
        raise InputError(f'a mark in "{marked_key}" is broken. Write it as [type : words].')
    if text:
        data.warn(
            f'"{marked_key}" has other words than "{plain_key}", and is used. Make them agree.', row.line
        )
    return unmarked, entities


def read_massive(file: TextFile) -> Dataset:
    data = Collector(file.path)
    data.each(data.json_lines(file), partial(_add_massive_row, data))
    return data.dataset("massive", file.digest)


def _add_massive_row(data: Collector, row: Record) -> None:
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


def read_slurp(file: TextFile) -> Dataset:
    data, clips = Collector(file.path), list[str]()
    data.each(data.json_lines(file), partial(_add_slurp_row, data, clips))
    if len(clips) > (heard := sum(bool(case.audio) for case in data.cases)):
        data.warn(
            f"a speech run hears each sentence's first recording: {heard:,} of the {len(clips):,} named."
        )
    return data.dataset("slurp", file.digest)


def _add_slurp_row(data: Collector, clips: list[str], row: Record) -> None:
    text, entities = marked_text(data, row, "sentence", "sentence_annotation")
    # As in SLURP's own scorer: some rows' `intent` lacks the scenario.
    scenario = row.name("scenario")
    intent = f"{scenario}_{row.name('action')}"
    own = [recording.name("file") for recording in row.records("recordings")]
    columns = filled(scenario=scenario)
    data.add(Case(text, intent, entities, audio=own[0] if own else "", line=row.line, columns=columns))
    clips += own
