"""Gathers Rasa NLU data, from one file or several, into a dataset."""

from pathlib import Path
from typing import Literal

from mtt_tui.formats.decoding import TextFile, read_text
from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.dataset import DataFormat, Dataset, Lexicon, Original
from mtt_tui.model.errors import InputError, Problem

SECTION_KINDS = ("intent", "synonym", "regex", "lookup")


class RasaData:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = path
        """The file being read: `path`, or one inside it."""
        self.responses: dict[str, Json] = {}
        self._cases: dict[object, Case] = {}
        self._originals: list[Original] = []
        self._duplicates = 0
        self._problems: list[Problem] = []
        self._synonyms: dict[str, str] = {}
        self._lists: dict[str, dict[str, list[str]]] = {"regex": {}, "lookup": {}}

    def add_item(
        self, kind: str, name: str, item: str, line: int, metadata: Json = None, intent_metadata: Json = None
    ) -> None:
        """One list item under an intent, synonym, regex or lookup."""
        if not item:
            return
        if kind == "synonym":
            self._synonyms[item] = name
        elif kind != "intent":
            self._lists[kind].setdefault(name, []).append(item)
        else:
            self._add_marked_up(Original(item, metadata, intent_metadata), name, line)

    def _add_marked_up(self, example: Original, intent: str, line: int) -> None:
        try:
            text, entities = parse_markup(example.written)
        except InputError as error:
            self.report("error", error.problem.message, line)
            return
        self.add_example(text, intent, entities, line, example)
        for entity in entities:
            if entity.literal and entity.canonical not in (None, entity.literal):
                self._synonyms[entity.literal] = str(entity.canonical)

    def add_example(
        self, text: str, intent: str | None, entities: tuple[Annotation, ...], line: int, original: Original
    ) -> None:
        """Drops an exact duplicate, as Rasa does."""
        labels = tuple((e.label, e.start, e.end, str(e.canonical or e.literal)) for e in entities)
        identity = (
            text,
            intent,
            labels,
            repr(original.metadata or None),
            repr(original.intent_metadata or None),
        )
        if identity in self._cases:
            self._duplicates += 1
            return
        source = "" if self.file == self.path else str(self.file)
        self._cases[identity] = Case(text, intent, entities, line=line, source=source)
        self._originals.append(original)

    def add_lookup_file(self, name: str, written: str, line: int) -> None:
        """Rasa resolves the name from the project's folder, which is somewhere above the data file."""
        relative = written.replace("\\", "/")
        places = (folder / relative for folder in self.file.absolute().parents)
        try:
            found = next((place for place in places if place.is_file()), Path(relative))
            file = read_text(found)
        except (InputError, OSError, ValueError):
            self.report("warning", f"the lookup file {written!r} cannot be read. Check its path.", line)
            return
        self.warn_of(file)
        for entry in file.text.split("\n"):
            self.add_item("lookup", name, entry.strip(), line)

    def warn_of(self, file: TextFile) -> None:
        self._problems += file.warnings

    def report(self, level: Literal["error", "warning"], message: str, line: int) -> None:
        self._problems.append(Problem(level, message, str(self.file), line or None))

    def dataset(self, data_format: DataFormat, digest: str) -> Dataset:
        cases = numbered(self._cases.values())
        lexicon = Lexicon(
            synonyms=self._synonyms,
            lookups={name: tuple(entries) for name, entries in self._lists["lookup"].items()},
            regexes={name: tuple(patterns) for name, patterns in self._lists["regex"].items()},
        )
        return Dataset(
            self.path,
            data_format,
            cases,
            lexicon,
            tuple(self._problems),
            digest=digest,
            mentions=sum(len(case.entities or ()) for case in cases),
            duplicates_dropped=self._duplicates,
            responses=self.responses,
            originals={case.key: original for case, original in zip(cases, self._originals, strict=True)},
        )
