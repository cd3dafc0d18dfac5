"""Every format of truth and training data, and what can be done with it. Its code is loaded on first use."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from mtt_tui.formats.changes import Changes
    from mtt_tui.formats.decoding import TextFile
    from mtt_tui.formats.packages import Package
    from mtt_tui.model.cases import Case
    from mtt_tui.model.dataset import Dataset, Entry, Halves


@dataclass(frozen=True, slots=True)
class Layout:
    """How a format lies in a zip or a folder."""

    read: Callable[..., "Dataset"]
    """Takes the `Package`."""
    signs: tuple[tuple[str, ...], ...]
    """Alternatives, each the glob patterns of files that must all be there."""
    in_folders: bool = True
    named_by: tuple[str, ...] = ()
    """The files that stand for their folder."""

    def sign_in(self, package: "Package") -> tuple[str, ...] | None:
        return next(filter(package.holds, self.signs), None)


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
    clinging: str = ""
    """A pattern before which it keeps no space."""
    split: "Callable[[Dataset, Sequence[int], Sequence[int]], Halves] | None" = None
    """Where writing each half would lose what the file holds beyond its cases."""
    has_audio: bool = False
    has_excluded: bool = False
    """Whether it holds some samples out of training, and so is its own training data."""
    append: "Callable[[TextFile, Sequence[Case]], str] | None" = None
    """The raw text with new samples. Without it, those go to a file of their own."""
    append_entries: "Callable[[TextFile, Sequence[Entry]], str] | None" = None
    """The raw text with new lines in its dictionaries."""
    layout: Layout | None = None
    how_to_exclude: str = ""
    """With `has_excluded`: what an excluded sample has, and then how to get one."""
    is_partly_labelled: bool = False
    """Whether a file with no intents at all, or no entities, is as it should be."""

    def shows_in(self, text: str) -> bool:
        return bool(re.search(self.sign, text, re.MULTILINE))


def _code(name: str) -> Callable[..., Any]:
    return lambda *arguments: resolve_name(f"mtt_tui.formats.{name}")(*arguments)


def _rasa(kind: str, suffixes: tuple[str, ...], sign: str, **more: Any) -> Format:
    read, split = _code("rasa.load:read_rasa"), _code("rasa.halves:split_rasa")
    more |= {"rewrite": _code("rasa.rewrite:rewrite_file"), "markup": "words and values"}
    more["append"] = _code("rasa.rewrite:append_to_file")
    return Format(kind, "Rasa data", suffixes, lambda file: read(file, kind), sign, split=split, **more)


def _vendor(
    name: str, title: str, sign: str, suffixes: tuple[str, ...] = (), module: str = "", **more: Any
) -> Format:
    """Most come as `.json` or `.txt`, so the content decides."""
    read = _code(f"vendors.{module or name}:read_{name.replace('-', '_')}")
    return Format(name, title, suffixes, read, sign, sign_beats_suffix=True, **more)


def _packed(name: str, title: str, read: str, *signs: tuple[str, ...], named_by: tuple[str, ...]) -> Format:
    """With no suffix or sign, it is never taken for one text file's format."""
    layout = Layout(_code(f"vendors.{read}"), signs, named_by=named_by)
    return Format(name, title, (), layout.read, layout=layout)


def _json(opening: str, *keys: str, within: int | str = "") -> str:
    """A sign: JSON that starts with one of these brackets, and has each key `within` so many characters."""
    fields = (rf"""(?=(?s:.{{0,{within}}})["'“](?:{key})["'”]\s*:)""" for key in keys)
    return rf"\A(?=(?:\s|//.*|```.*|/\*(?s:.*?)\*/)*+[{opening}])" + "".join(fields)


def _json_lines(key: str) -> str:
    return _json(r"{\[", key, within=20_000)


_CLU_SIGNS = (
    _json("{", "assets", "projectKind|projectFileVersion|utterances"),
    _json(r"\[", "text", "entities", "category", "offset", "length"),
    _json(r"\[", "text", "intent") + r"""(?=(?s:.*)"dataset"\s*:\s*"(?:Train|Test)")""",
)
_LUIS_SIGNS = (_json("{", "luis_schema_version|LabeledTestSetUtterances"), _json(r"\[", "startPos"))
_TAGGED = r"\S.*[ \t](?:O|[BIESLU]-\S+)[ \t]*$"
_CONLL_SIGN = rf"\A(?=(?:(?:#.*|[ \t]*)\n)*+{_TAGGED})(?=(?s:.*)[ \t][BISU]-\S+[ \t]*$)"
_CELL = r'(?=(?:.*[\t,;|])? *"?{}"? *(?:[\t,;|]|$))'


def _header(*names: str) -> str:
    """A sign: one of the first lines has a cell that matches each."""
    return r"(?i:\A(?:.*\n){0,9}?" + "".join(map(_CELL.format, names)) + ")"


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
    layout=Layout(_code("archives:read_workbook_in"), (("xl/workbook.xml",),), in_folders=False),
)
RECORDS = Format(
    "jsonl",
    "A JSON file of records",
    (".jsonl", ".ndjson"),
    _code("table.records:read_records"),
    _json(r"\[") + r"(?=[^\[]*\[\s*\{)|\A\s*\{.*\}[ \t]*\n\s*\{",
    sign_beats_suffix=True,
    has_audio=True,
)
"""For JSON that no other format claims."""
FORMATS = [
    TABLE,
    replace(TABLE, suffixes=(".csv",), write=None, layout=None),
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
        clinging=r"[?.,!;:]+(?!\S)|['’]s\b",
        append=_code("mix.rewrite:append_samples"),
        append_entries=_code("mix.rewrite:append_entries"),
        layout=Layout(_code("archives:read_project_in"), (("*.trsx",), ("*.trsx.xml",)), in_folders=False),
        how_to_exclude='excluded="true". Exclude some in Mix',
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
    _vendor(
        "clu",
        "A CLU project",
        "|".join(_CLU_SIGNS),
        has_excluded=True,
        how_to_exclude='"dataset": "Test". Put some in the testing set',
    ),
    _vendor("luis", "A LUIS file", "|".join(_LUIS_SIGNS)),
    _vendor(
        "massive",
        "A MASSIVE file",
        _json_lines("annot_utt"),
        has_excluded=True,
        how_to_exclude='the "partition" dev or test. Name a file with those',
    ),
    _vendor("slurp", "A SLURP file", _json_lines("sentence_annotation"), module="massive", has_audio=True),
    _vendor(
        "nemo",
        "A NeMo manifest",
        _json_lines("audio_filepath|audio_filename"),
        module="speech_sets",
        has_audio=True,
        is_partly_labelled=True,
    ),
    _vendor(
        "common-voice",
        "A Common Voice table",
        _header("client.?id", "path", "sentence"),
        module="speech_sets",
        has_audio=True,
    ),
    _vendor("lex", "A Lex test set", _header("input", "expected.?output.?intent")),
    _vendor(
        "conll",
        "A CoNLL file",
        _CONLL_SIGN,
        (".conll", ".bio", ".iob"),
        module="bio",
        is_partly_labelled=True,
    ),
    _packed(
        "dialogflow-cx",
        "A Dialogflow CX export",
        "dialogflow_cx:read_agent",
        ("agent.json", "intents/*/*.json"),
        ("intents/*/trainingPhrases/*.json",),
        named_by=("agent.json",),
    ),
    _packed(
        "dialogflow-es",
        "A Dialogflow ES export",
        "dialogflow_es:read_agent",
        ("agent.json", "intents/*.json"),
        ("intents/*_usersays_*.json",),
        named_by=("agent.json",),
    ),
    _packed("bio", "A BIO set", "bio:read_bio", ("seq.in",), named_by=("seq.in", "seq.out", "label")),
    RECORDS,
]
FORMAT_BY_SUFFIX = {suffix: each.name for each in reversed(FORMATS) for suffix in each.suffixes}
DATA_SUFFIXES = frozenset({*FORMAT_BY_SUFFIX, ".txt", ".xlsx", ".zip", ".in"})
LAYOUTS = [each.layout for each in FORMATS if each.layout]


def format_of(dataset: "Dataset") -> Format:
    return next((each for each in FORMATS if each.name == dataset.format), TABLE)


def recognise_format(file: "TextFile") -> Format:
    named, text = [each for each in FORMATS if file.path.suffix.lower() in each.suffixes], file.text
    candidates = (each for each in FORMATS if each.sign_beats_suffix or each in named or not named)
    return next((each for each in candidates if each.shows_in(text)), named[0] if named else TABLE)


def folder_layout(folder: "Package") -> Layout | None:
    return next((each for each in LAYOUTS if each.in_folders and each.sign_in(folder)), None)


def formats_that_exclude() -> str:
    """For a message: `a TRSX file, a CLU project or a MASSIVE file`."""
    *others, last = (re.sub("^A(?=n? )", "a", each.title) for each in FORMATS if each.has_excluded)
    return f"{', '.join(others)} or {last}"
