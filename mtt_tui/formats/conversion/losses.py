"""An account of what a conversion could not carry."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from mtt_tui.model.cases import REVIEW, Case
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.text.display import counted

_MOST_SHOWN = 3
_MOST_CHARACTERS = 40
_PLURALS = {"entity": "entities", "entry": "entries", "regex": "regexes"}


@dataclass(slots=True)
class Losses:
    _found: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    _notes: list[str] = field(default_factory=list)

    def of_case(self, noun: str, fate: str, case: Case, detail: str = "") -> None:
        """One more of `3 rows left out`, where `row` is the noun and the rest its fate."""
        file = PurePath(case.source).name
        place = f"{file or 'line'}{':' if file else ' '}{case.line}" if case.line else _quoted(case.text)
        self._found.setdefault((noun, fate), []).append(f"{place} ({detail})" if detail else place)

    def of_names(self, noun: str, fate: str, names: Iterable[str]) -> None:
        for name in names:
            self._found.setdefault((noun, fate), []).append(_quoted(name))

    def note(self, words: str) -> None:
        self._notes.append(words)

    def lines(self) -> list[str]:
        """Whole rows come first."""
        lines = []
        for (noun, fate), places in sorted(
            self._found.items(), key=lambda each: "left out" not in each[0][1]
        ):
            shown = list(dict.fromkeys(places))
            first = ", ".join(shown[:_MOST_SHOWN] + (["…"] if len(shown) > _MOST_SHOWN else []))
            lines.append(f"{counted(len(places), noun, _PLURALS.get(noun))} {fate}: {first}")
        return lines + self._notes


@dataclass(frozen=True, slots=True)
class Written:
    """A file's text, and what it should read back as."""

    text: str
    cases: Sequence[Case]
    lexicon: Lexicon = field(default_factory=Lexicon)


def lose_cells(dataset: Dataset, losses: Losses) -> None:
    """What only a table holds."""
    for case in dataset.proposals:
        losses.of_case("row", "left out, as proposed and not confirmed", case)
    for case in dataset.cases:
        if case.audio:
            losses.of_case("clip name", "dropped", case)
        if case.speaker:
            losses.of_case("speaker name", "dropped", case)
    names = dict.fromkeys(name for case in dataset.cases for name, _ in case.columns if name != REVIEW)
    losses.of_names("other column", "dropped", names)


def lose_excluded_marks(dataset: Dataset, losses: Losses) -> None:
    """A file of only such samples needs no marks."""
    if not all(case.excluded for case in dataset.cases):
        for case in (case for case in dataset.cases if case.excluded):
            losses.of_case("excluded sample", "no longer held out of training (-eo writes them alone)", case)


def lose_rasa_extras(dataset: Dataset, losses: Losses) -> None:
    losses.of_names("response", "dropped", dataset.responses)
    for case in dataset.cases if dataset.originals else ():
        if (original := dataset.originals.get(case.key)) and (original.metadata or original.intent_metadata):
            losses.of_case("row", "without its metadata", case)


def lose_lexicon(wanted: Lexicon, held: Lexicon, losses: Losses) -> None:
    kept = set(_entries(held))
    for entry in _entries(wanted):
        if entry not in kept:
            losses.of_names(entry[0], "dropped", [entry[1]])


def _entries(lexicon: Lexicon) -> list[tuple[str, str, Hashable]]:
    """Each one's kind, the words to show for it, and what else it says."""
    tables = lexicon.dictionaries.items()
    return [
        *(
            ("dictionary word", word, (name, value))
            for name, table in tables
            for word, value in table.items()
        ),
        *(("isA relation", name, kind) for name, kind in lexicon.is_a.items()),
        *(("synonym", word, value) for word, value in lexicon.synonyms.items()),
        *(("lookup word", word, name) for name, words in lexicon.lookups.items() for word in words),
        *(("regex", name, pattern) for name, patterns in lexicon.regexes.items() for pattern in patterns),
    ]


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…")
