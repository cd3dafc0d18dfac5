"""A recogniser's vocabulary: a text file with a word or a phrase on each line."""

from collections.abc import Iterable
from pathlib import Path

from mtt_tui.formats.decoding import read_text
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError

FILE_NAME = "vocabulary.txt"
_LONGEST_PHRASE = 100


def read_vocabulary(path: Path) -> tuple[str, ...]:
    """Without repeats, empty lines and `#` comments."""
    phrases: dict[str, str] = {}
    for number, line in enumerate(read_text(path).text.splitlines(), 1):
        phrase = " ".join(line.split())
        if phrase.startswith("#") or not phrase:
            continue
        if len(phrase) > _LONGEST_PHRASE or phrase.startswith(("{", "[", "<")):
            raise InputError("this line is no word or phrase. Write one on each line.", path, number)
        phrases.setdefault(phrase.casefold(), phrase)
    return tuple(phrases.values())


def as_wordset(phrases: Iterable[str]) -> Json:
    """Mix takes a wordset that names no entity of a domain model as words for the whole language."""
    return {"VOCABULARY": [{"literal": phrase} for phrase in phrases]}
