"""Every format of truth and training data, and what can be done with it. Its code is loaded on first use."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from mtt_tui.formats.changes import Changes
    from mtt_tui.formats.decoding import TextFile
    from mtt_tui.model.cases import Case
    from mtt_tui.model.dataset import Dataset, Halves


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    title: str
    """Starts a sentence: `A TRSX file`."""
    suffixes: tuple[str, ...]
    read: "Callable[[TextFile], Dataset]"
    sign: str = "(?!)"
    """A pattern in its text, which decides where the suffix fits several formats or none."""
    sign_beats_suffix: bool = False
    write: "Callable[[Iterable[Case]], str] | None" = None
    marks_words: "Callable[[Case], bool] | None" = None
    """Where `write` needs each entity's offsets: whether it can hold a case."""
    rewrite: "Callable[[TextFile, Changes], str] | None" = None
    """The raw text with the changes made. Without it, edits go to a TSV."""
    markup: Literal["words", "words and values"] | None = None
    """All that it can say of an entity, where it marks them in the sentence."""
    split: "Callable[[Dataset, Sequence[int], Sequence[int]], Halves] | None" = None
    """Where writing each half would lose what the file holds beyond its cases."""
    has_audio: bool = False
    has_excluded: bool = False
    """Whether it holds some samples out of training, and so is its own training data."""
    append: "Callable[[TextFile, Sequence[Case]], str] | None" = None
    """The raw text with new samples. Without it, those go to a file of their own."""

    def shows_in(self, text: str) -> bool:
        return bool(re.search(self.sign, text, re.MULTILINE))


def _code(name: str) -> Callable[..., Any]:
    return lambda *arguments: resolve_name(f"mtt_tui.formats.{name}")(*arguments)


def _rasa(kind: str, suffixes: tuple[str, ...], sign: str, **more: Any) -> Format:
    read, split = _code("rasa.load:read_rasa"), _code("rasa.halves:split_rasa")
    more |= {"rewrite": _code("rasa.rewrite:rewrite_file"), "markup": "words and values"}
    more["append"] = _code("rasa.rewrite:append_to_file")
    return Format(kind, "Rasa data", suffixes, lambda file: read(file, kind), sign, split=split, **more)


TABLE = Format(
    "tsv",
    "A truth table",
    (".tsv",),
    _code("table.tsv:read_truth"),
    write=_code("table.tsv:format_truth"),
    rewrite=_code("table.rewrite:rewrite_table"),
    split=_code("table.rewrite:split_rows"),
    has_audio=True,
    append=_code("table.rewrite:append_rows"),
)
FORMATS = [
    TABLE,
    replace(TABLE, suffixes=(".csv",), write=None),
    Format(
        "trsx",
        "A TRSX file",
        (".trsx", ".xml"),
        _code("mix.trsx:read_trsx"),
        r"\A\s*<(?:\?xml|project\b)",
        sign_beats_suffix=True,
        rewrite=_code("mix.rewrite:rewrite_project"),
        markup="words",
        split=_code("mix.rewrite:split_project"),
        has_excluded=True,
        append=_code("mix.rewrite:append_samples"),
    ),
    _rasa("rasa-json", (".json",), r'["“]rasa_nlu_data["”]\s*:'),
    _rasa(
        "rasa-yaml",
        (".yml", ".yaml"),
        r"""^ *["']?nlu["']? *:""",
        write=_code("rasa.yaml_writer:format_rasa_yaml"),
        marks_words=_code("rasa.yaml_writer:is_writable"),
    ),
    _rasa("rasa-markdown", (".md",), r"^ *#{2,} *(?:intent|synonym|regex|lookup) *:"),
]
FORMAT_BY_SUFFIX = {suffix: each.name for each in reversed(FORMATS) for suffix in each.suffixes}
DATA_SUFFIXES = frozenset({*FORMAT_BY_SUFFIX, ".txt", ".xlsx", ".zip"})


def format_of(dataset: "Dataset") -> Format:
    return next((each for each in FORMATS if each.name == dataset.format), TABLE)


def recognise_format(file: "TextFile") -> Format:
    named, text = [each for each in FORMATS if file.path.suffix.lower() in each.suffixes], file.text
    candidates = (*(each for each in FORMATS if each.sign_beats_suffix), *(named or FORMATS))
    return next((each for each in candidates if each.shows_in(text)), named[0] if named else TABLE)


def formats_that_exclude() -> str:
    """For a message: `a TRSX file`."""
    return " or ".join(re.sub("^A(?=n? )", "a", each.title) for each in FORMATS if each.has_excluded)
