"""Writing data in another format, and reading it back to see that it says the same."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.formats.conversion.losses import Losses, Written, lose_lexicon
from mtt_tui.formats.conversion.targets import as_rasa, as_trsx, as_tsv
from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.registry import FORMATS, Format
from mtt_tui.formats.table.annotation import format_annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError


@dataclass(frozen=True, slots=True)
class Target:
    title: str
    format_name: str
    write: Callable[[Dataset, Losses], Written]

    @property
    def format(self) -> Format:
        return next(each for each in FORMATS if each.name == self.format_name)


TARGETS = {
    "tsv": Target("TSV", "tsv", as_tsv),
    "rasa": Target("Rasa YAML", "rasa-yaml", as_rasa),
    "trsx": Target("TRSX", "trsx", as_trsx),
}


def converted(dataset: Dataset, target: Target, path: Path) -> tuple[str, list[str]]:
    """The new file's text, and each kind of thing that it lacks. A row that would change is left out."""
    losses = Losses()
    written, read, changed = _attempt(dataset, target, path, losses)
    if changed:
        losses, keys = Losses(), {case.key for case in changed}
        for case in changed:
            losses.of_case("row", "left out, since it would read back as something else", case)
        cases, proposals = (
            tuple(c for c in rows if c.key not in keys) for rows in (dataset.cases, dataset.proposals)
        )
        written, read, changed = _attempt(
            replace(dataset, cases=cases, proposals=proposals), target, path, losses
        )
    if changed or _meanings(read, target).keys() - {_meaning(case, target) for case in written.cases}:
        message = f"this would not read back the same from {target.title}, so nothing was written."
        raise InputError(
            f"{message} Choose another format.", dataset.path, changed[0].line if changed else None
        )
    if not written.cases:
        why = "".join(f"\n  {line}" for line in losses.lines() if "left out" in line)
        raise InputError(
            f"{target.title} can hold no row of this, so nothing was written.{why}", dataset.path
        )
    _compare(written, read, target, losses)
    if dataset.duplicates_dropped:
        losses.note(f"repeated examples of the input, which Rasa drops too: {dataset.duplicates_dropped:,}")
    if dataset.language and not read.language:
        losses.note(f"the language is dropped: {dataset.language}")
    if dataset.format == "trsx":
        losses.note(
            "what mtt does not read of a project: sample counts, data types, settings, unused intents"
        )
    return written.text, losses.lines()


def _attempt(
    dataset: Dataset, target: Target, path: Path, losses: Losses
) -> tuple[Written, Dataset, list[Case]]:
    """What was written, what that reads as, and the rows that it does not give back."""
    written = target.write(dataset, losses)
    # What the user says of the input's columns is not true of these.
    with read_as(None):
        read = target.format.read(TextFile(path, written.text, "utf-8", b"", ""))
    found = _meanings(read, target)
    return written, read, [case for case in written.cases if _meaning(case, target) not in found]


def _compare(written: Written, read: Dataset, target: Target, losses: Losses) -> None:
    left, texts = _meanings(read, target), {case.text for case in read.rows}
    for case in written.cases:
        left[meaning := _meaning(case, target)] -= 1
        if left[meaning] < 0:
            losses.of_case("repeated row", "written, but read only once from this format", case)
        if case.text not in texts:
            losses.of_case("row", "with other spacing", case)
    lose_lexicon(written.lexicon, read.lexicon, losses)


def _meanings(dataset: Dataset, target: Target) -> Counter[Hashable]:
    return Counter(_meaning(case, target) for case in dataset.rows)


def _meaning(case: Case, target: Target) -> Hashable:
    """Markup may move spaces, so they do not count in the text or in an entity's place."""
    if not target.format.markup:
        return case.text, case.intent, case.audio, case.speaker, format_annotation(case.entities)
    entities = (
        (
            e.label,
            *(len(_unspaced(case.text[:at])) for at in (e.start, e.end)),
            str(e.value_or_literal) if e.canonical not in (None, e.literal) else "",
        )
        for e in case.entities or ()
    )
    return _unspaced(case.text), case.intent, case.excluded and target.format.has_excluded, *sorted(entities)


def _unspaced(text: str) -> str:
    return "".join(text.split())
