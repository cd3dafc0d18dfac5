"""Reads Rasa NLU data, from one file or a folder."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from mtt_tui.formats.decoding import TextFile, read_text
from mtt_tui.formats.files import files_below
from mtt_tui.formats.packages import Folder
from mtt_tui.formats.rasa.data import RasaData
from mtt_tui.formats.rasa.json_data import read_json
from mtt_tui.formats.rasa.markdown import read_markdown, read_markdown_responses
from mtt_tui.formats.registry import FORMATS, Format, folder_layout
from mtt_tui.formats.syntax.faults import refuse_merge_conflict
from mtt_tui.formats.vendors.unread import WHAT_IS_READ, refuse_unread_package, refuse_unread_text
from mtt_tui.model.dataset import DataFormat, Dataset
from mtt_tui.model.errors import InputError

_BY_SUFFIX = {suffix: each for each in FORMATS if each.name.startswith("rasa-") for suffix in each.suffixes}
_RESPONSES: dict[DataFormat, re.Pattern[str]] = {
    "rasa-yaml": re.compile(r"""^["']?responses["']? *:""", re.MULTILINE),
    "rasa-markdown": re.compile(r"^##.*\n\* *[^\s:{/]+/[^\s:{]+ *\n\s*-", re.MULTILINE),
}


def read_rasa(file: TextFile, data_format: DataFormat) -> Dataset:
    _read_into(data := RasaData(file.path), file, data_format)
    return data.dataset(data_format, file.digest)


def read_rasa_folder(folder: Path) -> Dataset:
    candidates = _candidate_files(folder)
    files = [(file, kind.name) for file, kind in candidates if kind.shows_in(file.text)]
    if not files:
        refuse_unread_package(Folder(folder, folder))
        for file, _ in candidates:
            refuse_unread_text(file)
        raise InputError(
            f"this folder is in no layout that mtt knows. Name a file in it. {WHAT_IS_READ}", folder
        )
    data = RasaData(folder)
    for file, name in files:
        refuse_merge_conflict(file)
        data.warn_of(file)
        _read_into(data, file, name)
    for file, kind in candidates:
        if (
            kind.name in _RESPONSES
            and _RESPONSES[kind.name].search(file.text)
            and not kind.shows_in(file.text)
        ):
            _read_responses(file, kind.name, data)
    digest = hashlib.sha256("".join(file.digest for file, _ in files).encode()).hexdigest()
    formats = {name for _, name in files}
    return data.dataset(formats.pop() if len(formats) == 1 else "rasa-yaml", digest)


def nlu_files(folder: Path) -> list[TextFile]:
    return [file for file, kind in _candidate_files(folder) if kind.shows_in(file.text)]


def read_rasa_files(files: Iterable[TextFile], folder: Path) -> Dataset:
    """The examples of files that need not be on the disk yet."""
    data = RasaData(folder)
    for file in files:
        _read_into(data, file, _BY_SUFFIX[file.path.suffix.lower()].name)
    return data.dataset("rasa-yaml", "")


def holds_nlu(path: Path) -> bool:
    """Whether the file, or any in the folder, has Rasa NLU data."""
    if path.is_dir():
        return any(kind.shows_in(file.text) for file, kind in _candidate_files(path))
    text = read_text(path).text
    return any(kind.shows_in(text) for kind in _BY_SUFFIX.values())


def _candidate_files(folder: Path) -> list[tuple[TextFile, Format]]:
    """None of another vendor's export, whose settings can hold credentials."""
    paths = list(files_below(folder, _BY_SUFFIX))
    homes = (path.parent for path in paths if path.name == "agent.json")
    exports = {home for home in (folder, *homes) if folder_layout(Folder(home, home))}
    own = (path for path in paths if exports.isdisjoint(path.parents))
    return [(read_text(path), _BY_SUFFIX[path.suffix.lower()]) for path in own]


def _read_into(data: RasaData, file: TextFile, data_format: DataFormat) -> None:
    data.file = file.path
    if data_format == "rasa-yaml":
        from mtt_tui.formats.rasa.yaml_reader import read_yaml

        read_yaml(file.text, data)
    else:
        (read_json if data_format == "rasa-json" else read_markdown)(file.text, data)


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
