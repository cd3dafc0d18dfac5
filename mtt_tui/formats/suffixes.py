"""File names that we read. Kept apart from the readers, which a file list has no need to load."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mtt_tui.model.dataset import DataFormat

FORMAT_BY_SUFFIX: dict[str, "DataFormat"] = {
    ".tsv": "tsv",
    ".csv": "tsv",
    ".trsx": "trsx",
    ".xml": "trsx",
    ".yml": "rasa-yaml",
    ".yaml": "rasa-yaml",
    ".md": "rasa-markdown",
    ".json": "rasa-json",
}
DATA_SUFFIXES = frozenset({*FORMAT_BY_SUFFIX, ".txt", ".xlsx", ".zip"})
