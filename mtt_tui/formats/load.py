"""Reads a truth or training file in any supported format. A reader is imported only when it is needed."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.decoding import TextFile, decode, read_text
from mtt_tui.formats.files import read_bytes
from mtt_tui.formats.rasa.data import RasaData
from mtt_tui.formats.rasa.json_data import read_json
from mtt_tui.formats.rasa.markdown import read_markdown, read_markdown_responses
from mtt_tui.formats.suffixes import FORMAT_BY_SUFFIX
from mtt_tui.formats.table.tsv import read_truth
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import DataFormat, Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted

_BY_CONTENT: dict[DataFormat, re.Pattern[str]] = {
    "trsx": re.compile(r"\A\s*<(?:\?xml|project\b)"),
    "rasa-json": re.compile(r'["“]rasa_nlu_data["”]\s*:'),
    "rasa-yaml": re.compile(r"""^ *["']?nlu["']? *:""", re.MULTILINE),
    "rasa-markdown": re.compile(r"^ *#{2,} *(?:intent|synonym|regex|lookup) *:", re.MULTILINE),
}
_RESPONSES: dict[DataFormat, re.Pattern[str]] = {
    "rasa-yaml": re.compile(r"""^["']?responses["']? *:""", re.MULTILINE),
    "rasa-markdown": re.compile(r"^##.*\n\* *[^\s:{/]+/[^\s:{]+ *\n\s*-", re.MULTILINE),
}
ZIP_MARK = b"PK\x03\x04"


def load_dataset(path: Path) -> Dataset:
    """A broken row is skipped, as an error in `problems`; any wider fault raises `InputError`."""
    try:
        return _read_rasa_folder(path) if path.is_dir() else _read_any_file(path)
    except MemoryError:
        raise InputError("there is not enough memory to read this. Split it.", path) from None


def _read_any_file(path: Path) -> Dataset:
    data = read_bytes(path)
    if data.startswith(ZIP_MARK):
        from mtt_tui.formats.archives import read_archive

        return read_archive(data, path)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or password-protected workbook. Save it as a plain .xlsx.", path)
    return _read_file(decode(data, path))


def only_excluded(dataset: Dataset) -> Dataset:
    """The samples that a TRSX holds out of training."""
    if dataset.format != "trsx":
        raise InputError(
            "only a TRSX marks samples as excluded. Leave out -eo (excluded only).", dataset.path
        )
    cases = tuple(case for case in dataset.cases if case.excluded)
    if not cases:
        raise InputError(
            f'nothing to test: no sample has excluded="true", so excluded-only filtered out all '
            f"{counted(len(dataset.cases), 'sample')}. Exclude some in Mix, or leave out -eo.",
            dataset.path,
        )
    return replace(dataset, cases=cases, mentions=sum(map(_outermost_mentions, cases)))


def _outermost_mentions(case: Case) -> int:
    """Neighbouring leaves under one parent name (`pizza:size`, `pizza:topping`) count as one mention."""
    paths = [entity.name.partition(":") for entity in case.entities or ()]
    return sum(
        not colon or index == 0 or paths[index - 1][:2] != (top, colon)
        for index, (top, colon, _) in enumerate(paths)
    )


def _read_file(file: TextFile) -> Dataset:
    if not file.raw.strip():
        raise InputError("the file is empty. Add test cases, or name another file.", file.path)
    data_format = _format_of(file)
    if data_format == "tsv":
        return read_truth(file)
    if data_format == "trsx":
        from mtt_tui.formats.mix.trsx import read_trsx

        return read_trsx(file)
    data = RasaData(file.path)
    _read_rasa(file, data_format, data)
    return data.dataset(data_format, file.digest)


def _format_of(file: TextFile) -> DataFormat:
    if _BY_CONTENT["trsx"].match(file.raw):
        return "trsx"
    if named := FORMAT_BY_SUFFIX.get(file.path.suffix.lower()):
        return named
    text = file.text
    return next((name for name, sign in _BY_CONTENT.items() if sign.search(text)), "tsv")


def _read_rasa(file: TextFile, data_format: DataFormat, data: RasaData) -> None:
    data.file = file.path
    if data_format == "rasa-yaml":
        from mtt_tui.formats.rasa.yaml_reader import read_yaml

        read_yaml(file.text, data)
    elif data_format == "rasa-json":
        read_json(file.text, data)
    else:
        read_markdown(file.text, data)


def _read_rasa_folder(folder: Path) -> Dataset:
    candidates = list(_candidate_files(folder))
    files = [(file, kind) for file, kind in candidates if _BY_CONTENT[kind].search(file.text)]
    if not files:
        raise InputError("this folder holds no Rasa NLU data. Name a truth file, or a data folder.", folder)
    data = RasaData(folder)
    for file, data_format in files:
        _read_rasa(file, data_format, data)
    for file, kind in candidates:
        if kind in _RESPONSES and _RESPONSES[kind].search(file.text) and (file, kind) not in files:
            _read_responses(file, kind, data)
    digest = hashlib.sha256("".join(file.digest for file, _ in files).encode()).hexdigest()
    formats = {data_format for _, data_format in files}
    return data.dataset(formats.pop() if len(formats) == 1 else "rasa-yaml", digest)


def _read_responses(file: TextFile, data_format: DataFormat, data: RasaData) -> None:
    data.file = file.path
    if data_format == "rasa-markdown":
        read_markdown_responses(file.text, data)
        return
    from mtt_tui.formats.rasa.yaml_reader import read_yaml_responses

    try:
        read_yaml_responses(file.text, data)
    except InputError as error:
        # The examples can be tested without them.
        data.report("warning", f"its responses are skipped: {error.problem.message}", error.problem.line or 0)


def _candidate_files(folder: Path) -> Iterator[tuple[TextFile, DataFormat]]:
    """The files at any depth whose suffix Rasa reads, leaving out hidden ones."""
    for path in sorted(folder.rglob("*")):
        data_format = FORMAT_BY_SUFFIX.get(path.suffix.lower())
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if data_format and data_format.startswith("rasa") and path.is_file() and not hidden:
            yield read_text(path), data_format


def holds_nlu(path: Path) -> bool:
    """Whether the file, or any in the folder, has Rasa NLU data."""
    if path.is_dir():
        return any(_BY_CONTENT[kind].search(file.text) for file, kind in _candidate_files(path))
    text = read_text(path).text
    return any(sign.search(text) for kind, sign in _BY_CONTENT.items() if kind.startswith("rasa"))
