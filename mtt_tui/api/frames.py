"""Rows that a caller holds in memory. A run needs a file, so that it can be resumed, opened and edited."""

import hashlib
from collections.abc import Mapping
from typing import Any

from mtt_tui.formats.files import write_atomically
from mtt_tui.model.errors import InputError
from mtt_tui.runs.history import RUNS_FOLDER, make_runs_folder


def as_file(data: Any, name: str) -> Any:
    """A DataFrame or a list of dicts becomes JSON lines, named by its content. Anything else stays."""
    is_rows = isinstance(data, list | tuple) and (not data or any(isinstance(row, Mapping) for row in data))
    if not (is_rows or hasattr(data, "to_json")):
        return data
    from pandas import DataFrame

    try:
        # Without this, whole numbers beside a gap would be written as 3.0.
        frame = DataFrame(list(data), dtype=object) if is_rows else DataFrame(data).convert_dtypes()
        text = frame.to_json(orient="records", lines=True, date_format="iso", default_handler=str)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"`{name}` cannot be read as a table: {error}") from None
    if frame.empty:
        raise InputError(f"`{name}` has no rows. Give it a text and an intent for each case.")
    make_runs_folder()
    path = RUNS_FOLDER.with_name("data") / f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:10]}.jsonl"
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, text)
    return path
