"""Gathers the cases, lists and problems of one export into a dataset."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.entity_offsets import cut_word
from mtt_tui.formats.files import check_row_length
from mtt_tui.formats.table.records import records_in
from mtt_tui.formats.vendors.json_records import Record
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.dataset import DataFormat, Dataset, Lexicon
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import counted

LANGUAGE = "language"
MIXED_LANGUAGES = "this mixes"
_NAMES_SHOWN = 8


class Collector:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = path
        """The file being read: `path`, or one inside it."""
        self.cases: list[Case] = []
        self.is_a: dict[str, str] = {}
        self._languages: list[str] = []
        self._mentions = 0
        self._unlabelled: tuple[str, ...] = ()
        self._problems: list[Problem] = []
        self._dictionaries: dict[str, dict[str, str]] = {}
        self._regexes: dict[str, tuple[str, ...]] = {}

    @contextmanager
    def row(self, line: int = 0) -> Iterator[None]:
        """A fault in it costs only that row."""
        try:
            yield
        except InputError as error:
            at = error.problem.line or line or None
            self._problems.append(replace(error.problem, path=str(self.file), line=at))

    def each(self, records: Iterable[Record], read: Callable[[Record], None]) -> None:
        for record in records:
            with self.row(record.line):
                read(record)

    def json_lines(self, file: TextFile) -> list[Record]:
        records, problems = records_in(file)
        self._problems += problems
        return [Record(record, line, {}) for line, record in records]

    def add(self, case: Case, language: str = "", mentions: int | None = None) -> None:
        """`mentions` counts the outermost entities, where some nest."""
        check_row_length([text := case.text.strip()])
        if not text and not case.audio:
            raise InputError("the utterance has no words. Add them, or remove it.")
        lead = len(case.text) - len(case.text.lstrip())
        entities = case.entities and tuple(
            each if each.start is None else replace(each, start=each.start - lead, end=(each.end or 0) - lead)
            for each in sorted(case.entities, key=lambda each: each.start or 0)
        )
        for warning in filter(None, (cut_word(entity, text) for entity in entities or ())):
            self.warn(warning, case.line)
        source = "" if self.file == self.path else str(self.file)
        self.cases.append(replace(case, text=text, entities=entities, source=source))
        self._languages.append(language.strip())
        self._mentions += len(entities or ()) if mentions is None else mentions

    def add_entry(self, entity: str, value: str, literals: Iterable[str]) -> None:
        for literal in filter(None, map(str.strip, literals)):
            self._dictionaries.setdefault(entity, {}).setdefault(literal, value)

    def add_regex(self, entity: str, pattern: str) -> None:
        if pattern not in (known := self._regexes.get(entity, ())):
            self._regexes[entity] = (*known, pattern)

    def warn(self, message: str, line: int = 0) -> None:
        self._problems.append(Problem("warning", message, str(self.file), line or None))

    def leave_unscored(self, found_by_rule: Iterable[str]) -> None:
        """The vendor finds list, regex and prebuilt entities by rule, so its users do not label them."""
        labelled = (entity for case in self.cases for entity in case.entities or ())
        names = {part for entity in labelled for part in (entity.chain or entity.name).split(":")}
        self._unlabelled = tuple(name for name in dict.fromkeys(found_by_rule) if name not in names)
        if self._unlabelled:
            self.warn(
                "list, regex and prebuilt entities are not labelled here, so they are not scored:"
                f" {', '.join(self._unlabelled)}."
            )

    def dataset(self, data_format: DataFormat, digest: str, language: str = "") -> Dataset:
        """`language` is the project's own, which holds for each case that states none."""
        self.file = self.path
        cases, main = with_languages(self.cases, self._languages, language, self.warn)
        lexicon = Lexicon(self._dictionaries, self.is_a, regexes=self._regexes)
        problems = tuple(self._problems)
        return Dataset(
            self.path,
            data_format,
            numbered(cases),
            lexicon,
            problems,
            main,
            digest,
            self._mentions,
            unlabelled=self._unlabelled,
        )


def with_languages(
    cases: Sequence[Case], stated: Sequence[str], default: str, warn: Callable[[str], None]
) -> tuple[Sequence[Case], str | None]:
    """The cases, with their language as a column if they differ in it, and the commonest language."""
    spellings: dict[str, str] = {}
    tags = [spellings.setdefault((tag or default).lower(), tag or default) for tag in stated]
    counts = Counter(filter(None, tags)).most_common()
    if len(counts) < 2:
        return cases, counts[0][0] if counts else default or None
    shares = ", ".join(f"{tag} {count:,}" for tag, count in counts[:_NAMES_SHOWN])
    shares += ", ..." if len(counts) > _NAMES_SHOWN else ""
    warn(
        f"{MIXED_LANGUAGES} {counted(len(counts), 'language')} ({shares}). "
        f"They are learned and tested together, and compared by the rules of {counts[0][0]} unless "
        f"--language names another. See each apart with: mtt report --by slice"
    )
    marked = (
        replace(case, columns=(*case.columns, (LANGUAGE, tag))) if tag else case
        for case, tag in zip(cases, tags, strict=True)
    )
    return list(marked), counts[0][0]


def label(name: str, text: str, start: int, end: int, role: str = "") -> Annotation:
    """The entity on `text[start:end]`, without the spaces at its edges."""
    words = text[start:end]
    if not words.strip() or end > len(text):
        raise InputError(f"the offsets of {name} mark no words of {text[:80]!r}. Correct them.")
    start += len(words) - len(words.lstrip())
    words = words.strip()
    return Annotation(name, literal=words, start=start, end=start + len(words), role=role or None)


def filled(**columns: str) -> tuple[tuple[str, str], ...]:
    return tuple((name, cell.strip()) for name, cell in columns.items() if cell.strip())


def from_utf16(text: str, offset: int) -> int:
    """Microsoft's services count an emoji as two. An offset past the end stays past it."""
    units = text.encode("utf-16-le")
    try:
        return len(units[: 2 * offset].decode("utf-16-le")) + max(offset - len(units) // 2, 0)
    except UnicodeDecodeError:
        raise InputError("an entity's offset cuts a character in two. Count in UTF-16 code units.") from None


def joined(parts: Iterable[tuple[str, str]]) -> tuple[str, tuple[Annotation, ...]]:
    """The text and entities of parts, each some text and its entity's name or `""`."""
    texts, spans, length = [], [], 0
    for words, name in parts:
        if name and words.strip():
            spans.append((name, length, length + len(words)))
        texts.append(words)
        length += len(words)
    text = "".join(texts)
    return text, tuple(label(name, text, start, end) for name, start, end in spans)


def moved(entities: Sequence[Annotation], old: str, new: str) -> tuple[Annotation, ...] | None:
    """The entities of `old` in `new`; `None` unless the two differ only in spacing and case."""
    here, there = ([at for at, sign in enumerate(text) if not sign.isspace()] for text in (old, new))
    if [old[at].casefold() for at in here] != [new[at].casefold() for at in there]:
        return None
    place = dict(zip(here, there, strict=True))
    return tuple(label(e.name, new, place[e.start or 0], place[(e.end or 0) - 1] + 1) for e in entities)
