"""Replacing one set of files in a results folder, which may hold the user's own files too."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from mtt_tui.formats.files import write_atomically
from mtt_tui.model.errors import InputError

LIST_NAME = ".mtt-files"
FORMAT = 1


def require_results_folder(out: Path) -> None:
    """Call it before the work that the files report on."""
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError("This is a file. Give --out a folder.", nearest)
    _read_list(out)


def replace_files(
    out: Path, kind: str, files: Mapping[str, str | bytes], stale: Iterable[str] = ()
) -> list[Path]:
    """Write `files`, then remove the rest of what was last written as `kind`, and of `stale`."""
    written = _read_list(out)
    for name, content in files.items():
        write_atomically(out / name, content)
    for name in {*written.get(kind, ()), *stale} - files.keys():
        if Path(name).name == name and (out / name).is_file():
            (out / name).unlink()
    listed = {"format": FORMAT, "files": written | {kind: sorted(files)}}
    write_atomically(out / LIST_NAME, json.dumps(listed, indent=1) + "\n")
    return [out / name for name in files]


def _read_list(out: Path) -> dict[str, list[str]]:
    try:
        listed = json.loads((out / LIST_NAME).read_bytes())
        if listed["format"] > FORMAT:
            raise InputError("A newer mtt wrote this folder. Upgrade mtt, or give --out another folder.", out)
        return {kind: [str(name) for name in names] for kind, names in listed["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
