"""The truth files that the app ran lately, each with the choices made for it."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mtt_tui.config.folders import state_folder
from mtt_tui.config.options import RunOptions
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.answers import Mode

FORMAT = 1
MOST_FILES = 200
_CHOICES: dict[str, Any] = {"mode": Mode, "excluded_only": bool, "train": Path, "model": Path, "audio": Path}


def recent_files() -> list[Path]:
    """Newest first, and only those that still exist."""
    return [Path(name) for name in _read() or {} if Path(name).exists()]


def with_remembered_choices(options: RunOptions) -> RunOptions:
    """Fill in what `options` leaves open from the last run of its truth file."""
    stored = (_read() or {}).get(str(options.truth and options.truth.absolute()), {})
    if options.train or options.model:
        stored = {name: value for name, value in stored.items() if name not in ("train", "model")}
    with suppress(ValueError, TypeError):
        open_names = [name for name in _CHOICES if name in stored and getattr(options, name) is None]
        return replace(options, **{name: _CHOICES[name](stored[name]) for name in open_names})
    return options


def remember(options: RunOptions) -> None:
    """Best effort: a read-only home must not stop a run."""
    files = _read()
    if files is None or options.truth is None:
        return
    choices = {name: value for name in _CHOICES if (value := getattr(options, name)) is not None}
    name = str(options.truth.absolute())
    files.pop(name, None)
    files = dict([(name, choices), *files.items()][:MOST_FILES])
    text = json.dumps({"format": FORMAT, "files": files}, indent=1, default=lambda path: str(path.absolute()))
    with suppress(Exception):
        state_folder().mkdir(parents=True, exist_ok=True)
        write_atomically(_path(), text)


def _path() -> Path:
    return state_folder() / "recent.json"


def _read() -> dict[str, dict[str, Any]] | None:
    """`None` for a file of a newer mtt, which must be left as it is."""
    try:
        data = json.loads(_path().read_bytes())
        return None if data["format"] > FORMAT else {name: dict(c) for name, c in data["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
