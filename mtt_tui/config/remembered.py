"""The truth files that the app ran lately, each with the choices made for it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from mtt_tui.config.folders import state_folder
from mtt_tui.config.options import OPTIONS, RunOptions, options_from
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import MASK

FORMAT = 1
MOST_FILES = 200
_CHOICES = [name for name, option in OPTIONS.items() if option.remembered]


def recent_files() -> list[Path]:
    """Newest first, and only those that still exist."""
    return [Path(name) for name in _read() or {} if Path(name).exists()]


def with_remembered_choices(options: RunOptions) -> RunOptions:
    """Fill in what `options` leaves open from the last run of its truth file."""
    stored = (_read() or {}).get(str(options.truth and options.truth.absolute()), {})
    if options.chooses_nlu or options.config:
        overruled = (
            "nlu_engine",
            "train",
            "more_train",
            "model",
            *(("asr_engine", "mode") if options.config else ()),
        )
        stored = {name: value for name, value in stored.items() if name not in overruled}
    with suppress(ValueError, TypeError):
        return options.over(options_from(stored))
    return options


def remember(options: RunOptions) -> None:
    """Best effort: a read-only home must not stop a run."""
    files = _read()
    if files is None or options.truth is None:
        return
    storable = options.for_storing()
    choices = {n: v for n in _CHOICES if (v := getattr(storable, n)) is not None and MASK not in str(v)}
    name = str(options.truth.absolute())
    files.pop(name, None)
    files = dict([(name, choices), *files.items()][:MOST_FILES])
    text = json.dumps({"format": FORMAT, "files": files}, indent=1, default=str)
    with suppress(InputError):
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
