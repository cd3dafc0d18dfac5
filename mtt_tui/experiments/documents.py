"""The versioned JSON files of an experiment's folder."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from mtt_tui.formats.files import write_atomically
from mtt_tui.model.errors import InputError
from mtt_tui.runs import codec

FORMAT = 1

T = TypeVar("T")


def write_document(path: Path, content: object) -> None:
    write_atomically(path, codec.encode({"format": FORMAT, "content": content}))


def read_document(path: Path, decode: Callable[[Any], T]) -> T:
    with codec.readable("The experiment is damaged. Restore a copy, or run again.", path):
        document = json.loads(_content(path))
        if (version := document["format"]) > FORMAT:
            raise InputError(
                f"This experiment has format {version}, and this mtt reads up to {FORMAT}. Upgrade mtt.", path
            )
        return decode(document["content"])


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}. Restore a copy, or run again.", path) from None
