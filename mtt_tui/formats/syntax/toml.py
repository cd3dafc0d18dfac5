"""TOML files: read with errors that name the line, and edited without losing comments."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.files import require_writable, write_atomically
from mtt_tui.formats.syntax.faults import paste_remedy
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError

_PLACE = re.compile(r"(.*) \(at line (\d+), column (\d+)\)")


def read_toml(path: Path) -> dict[str, Json]:
    text = read_text(path).text
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = _PLACE.fullmatch(str(error))
        cause, line, column = (found[1], int(found[2]), int(found[3])) if found else (error, None, None)
        remedy = (
            paste_remedy(text, line or 0)
            or "Text goes in straight quotes, and a Windows path in single ones."
        )
        raise InputError(f"This is not valid TOML: {cause}. {remedy}", path, line, column) from error
    except RecursionError as error:
        raise InputError("The values are nested too deeply. Flatten them.", path) from error


def update_toml(path: Path, keys: Sequence[str], value: Json) -> None:
    """Set one value, or remove it with `None`, making the file and its tables if need be."""
    exists = path.is_file()
    if exists:
        require_writable(path)
        read_toml(path)
    write_atomically(path, with_value(read_text(path).text if exists else "", keys, value))


def with_value(text: str, keys: Sequence[str], value: Json) -> str:
    """As `update_toml`, for text that is valid TOML."""
    import tomlkit

    document = tomlkit.parse(text)
    table: Any = document
    for depth, key in enumerate(keys[:-1], 2):
        if key not in table:
            table[key] = tomlkit.table(is_super_table=depth < len(keys))
        table = table[key]
    if value is None:
        table.pop(keys[-1], None)
    else:
        table[keys[-1]] = value
    return tomlkit.dumps(document)
