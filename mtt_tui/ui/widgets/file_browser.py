"""Recent truth files, then the folders and data files of one folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rich.text import Text

from mtt_tui.config.remembered import recent_files
from mtt_tui.formats.registry import DATA_SUFFIXES
from mtt_tui.reports.styled import ACCENT, QUIET, plain
from mtt_tui.text.display import shown_path
from mtt_tui.ui.widgets.row_list import RowList

MOST_RECENT = 4


@dataclass(frozen=True, slots=True)
class BrowserEntry:
    kind: Literal["heading", "folder", "file"]
    label: str
    path: Path


class FileBrowser(RowList):
    def __init__(self) -> None:
        super().__init__(self._row, id="files", classes="box")
        self.border_title = "Truth file"
        self.folder = Path.cwd()
        self.entries: list[BrowserEntry] = []
        self.can_select = lambda index: self.entries[index].kind != "heading"

    @property
    def entry(self) -> BrowserEntry:
        return self.entries[self.cursor]

    def browse(self, folder: Path, select: Path | None = None) -> None:
        """List `folder`, with the cursor on `select`, else on the likeliest truth file."""
        self.folder = folder
        recent = [BrowserEntry("file", shown_path(path), path) for path in recent_files()[:MOST_RECENT]]
        self.entries = [BrowserEntry("heading", "recent", folder), *recent] if recent else []
        start = len(self.entries) + 1
        name = shown_path(folder)
        self.entries += [
            BrowserEntry("heading", f"{folder.name if name == '.' else name.rstrip('/')}/", folder),
            BrowserEntry("folder", "../", folder.parent),
            *_listing(folder, select),
        ]
        listed = range(start, len(self.entries))
        best = max(listed, key=lambda index: _likelihood(self.entries[index], select))
        self.set_rows(len(self.entries))
        self.move_to(best)

    def select_recent(self) -> None:
        """Only a file below this folder, or `r` in a new project would run the last project's test."""
        if self.entries[0].label == "recent" and self.entries[1].path.is_relative_to(self.folder):
            self.move_to(1)

    def _row(self, index: int, width: int) -> Text:
        entry = self.entries[index]
        indent = "" if entry.kind == "heading" else " "
        room = width - len(indent)
        # The end of a path says more than its start.
        label = entry.label if len(entry.label) <= room else "…" + entry.label[1 - room :]
        return plain(indent + label, {"heading": QUIET, "folder": ACCENT, "file": ""}[entry.kind])


def _listing(folder: Path, always: Path | None) -> list[BrowserEntry]:
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name.casefold())
        paths = [path for path in paths if path == always or not path.name.startswith(".")]
        folders = [BrowserEntry("folder", f"{path.name}/", path) for path in paths if path.is_dir()]
        files = [p for p in paths if (p == always or p.suffix.lower() in DATA_SUFFIXES) and p.is_file()]
    except OSError:
        return []
    return folders + [BrowserEntry("file", path.name, path) for path in files]


def _likelihood(entry: BrowserEntry, wanted: Path | None) -> tuple[bool, ...]:
    is_file = entry.kind == "file"
    return (
        entry.path == wanted,
        is_file and "truth" in entry.label.casefold(),
        is_file and entry.path.suffix in (".tsv", ".trsx"),
        entry.label != "../",
    )
