"""A truth or training file, whatever its format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.errors import Problem
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import Domain, Rule, Story, StoryFormat

DataFormat = str
"""The name of an entry of `formats.registry`: `tsv`, `trsx`, `rasa-yaml`."""


class Entry(NamedTuple):
    """A line of a list entity's dictionary."""

    dictionary: str
    literal: str
    value: str


@dataclass(frozen=True, slots=True)
class Lexicon:
    """What a project says about entities outside its samples."""

    dictionaries: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Entity, then literal, to canonical value (`""` where the entry has none)."""
    is_a: Mapping[str, str] = field(default_factory=dict)
    """Entity to the more general entity whose values it takes: `eArrivalCity` to `eCity`."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Literal to canonical value, for any entity."""
    lookups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    regexes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def listed(self) -> set[str]:
        """Every literal and value that it names."""
        pairs = [pair for table in (self.synonyms, *self.dictionaries.values()) for pair in table.items()]
        return {text for texts in (*pairs, *self.lookups.values()) for text in texts if text}

    def dictionary_of(self, entity: Annotation) -> str | None:
        """The list that it takes its values from, if any."""
        names = lineage(entity.chain or entity.name, self.is_a)
        return next((name for name in names if self.dictionaries.get(name)), None)

    def entry_for(self, entity: Annotation, words: str) -> Entry | None:
        """What its list lacks, for these words to be one of its values."""
        name, value = self.dictionary_of(entity), entity.stated_value or words
        if not (name and words and isinstance(value, str)):
            return None
        is_listed = words.casefold() in map(str.casefold, self.dictionaries[name])
        return None if is_listed else Entry(name, words, value)

    def plus(self, entries: Iterable[Entry]) -> "Lexicon":
        dictionaries = {name: dict(own) for name, own in self.dictionaries.items()}
        for name, literal, value in entries:
            dictionaries.setdefault(name, {}).setdefault(literal, value)
        return replace(self, dictionaries=dictionaries)


def lineage(chain: str, is_a: Mapping[str, str]) -> list[str]:
    """The entities whose words and values `chain` takes, from its innermost name to the most general."""
    names = [chain.rpartition(":")[2]]
    while (parent := is_a.get(names[-1])) and parent not in names:
        names.append(parent)
    return names


@dataclass(frozen=True, slots=True)
class Original:
    """What a Rasa example holds beyond its `Case`, so that it can be written out again."""

    written: Json = None
    """Its marked-up text, or its object in a JSON file."""
    metadata: Json = None
    intent_metadata: Json = None


@dataclass(frozen=True, slots=True)
class Dataset:
    """The rows that could be read. Each row that could not is an error in `problems`."""

    path: Path
    format: DataFormat
    cases: tuple[Case, ...]
    lexicon: Lexicon = field(default_factory=Lexicon)
    problems: tuple[Problem, ...] = ()
    language: str | None = None
    """As the file writes it: `eng-USA`, `fr-FR`."""
    digest: str = ""
    """SHA-256 of the bytes that were read."""
    mentions: int = 0
    """Outermost entity mentions; a parent with two annotated children is one."""
    duplicates_dropped: int = 0
    responses: Mapping[str, Json] = field(default_factory=dict)
    """Rasa's responses: `utter_faq/pets` to its variations."""
    originals: Mapping[str, Original] = field(default_factory=dict)
    """By `Case.key`, for Rasa data."""
    other_paths: tuple[Path, ...] = field(default=(), compare=False)
    """What was read besides `path`, where several were combined."""
    proposals: tuple[Case, ...] = ()
    """Drafted rows that nobody has confirmed. They are not among `cases`, so nothing learns from them."""
    unlabelled: tuple[str, ...] = field(default=(), compare=False)
    """The entities that the project finds by rule, and so never labels."""
    reject_intent: str | None = field(default=None, compare=False)
    """What the project itself marks as its fallback, or its negative examples."""

    @property
    def rows(self) -> tuple[Case, ...]:
        """Its cases and its unconfirmed proposals, in the file's order."""
        if not self.proposals:
            return self.cases
        return tuple(sorted((*self.cases, *self.proposals), key=lambda case: case.line))

    def halves(self, train: Iterable[int], test: Iterable[int]) -> dict[str, "Dataset"]:
        """The cases at these positions, by the names that Rasa gives their files."""
        parts = {"training_data": train, "test_data": test}
        return {name: replace(self, cases=tuple(self.cases[at] for at in parts[name])) for name in parts}

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == "error"]


def combined(datasets: Sequence[Dataset]) -> Dataset:
    """Several sets of training data as one, in the first one's format."""
    first, *others = datasets
    if not others:
        return first
    cases = (replace(c, source=c.source or str(each.path)) for each in datasets for c in each.cases)
    return replace(
        first,
        cases=numbered(cases),
        lexicon=Lexicon(**reduce(_merged, (asdict(each.lexicon) for each in datasets))),
        problems=tuple(problem for each in datasets for problem in each.problems),
        language=next((each.language for each in datasets if each.language), None),
        unlabelled=tuple(name for each in datasets for name in each.unlabelled),
        reject_intent=next(filter(None, (each.reject_intent for each in datasets)), None),
        other_paths=tuple(each.path for each in others),
    )


def _merged(one: Json, other: Json) -> Json:
    """Lists are joined, and of two values for one word the first stays."""
    if not isinstance(one, Mapping):
        return one + other if isinstance(one, tuple) else one
    return {**other, **one} | {key: _merged(one[key], other[key]) for key in one if key in other}


@dataclass(frozen=True, slots=True)
class StorySet:
    """The stories and rules of a file or a folder. One that could not be read is an error in `problems`."""

    path: Path
    format: StoryFormat
    stories: tuple[Story, ...]
    rules: tuple[Rule, ...] = ()
    problems: tuple[Problem, ...] = ()
    digest: str = ""

    @property
    def mode(self) -> Mode:
        return Mode.CHAT if self.format == "test_cases" else Mode.STORIES


@dataclass(frozen=True, slots=True)
class Bot:
    """What a dialogue model is trained on."""

    domain: Domain
    stories: StorySet
    nlu: Dataset | None = None


@dataclass(frozen=True, slots=True)
class Halves:
    """The files that hold a split."""

    files: dict[str, str | bytes] = field(default_factory=dict)
    """Name to content."""
    notes: list[str] = field(default_factory=list)
