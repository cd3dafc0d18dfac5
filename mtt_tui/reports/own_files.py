"""Telling the files of a run's folder from a user's files of the same names."""

import re
from collections.abc import Iterable
from pathlib import Path

from mtt_tui.model.errors import InputError

_TABLE = r"\ufeffline\t(?:speaker\tcodedWvnm\ttranscription\theard|story\tturn)\t"
_BEGINNINGS = {
    "overview.json": r'\{\s*"format": \d+,.*?"run": ',
    "out.json": r'\{"format": \d+, "cases": \[',
    "results.tsv": _TABLE,
    "results.nuanscored.tsv": _TABLE,
    "junit.xml": r'<\?xml[^>]*>\s*<testsuites name="mtt"',
    "report.html": r"\s*<!doctype html>.*? · mtt report</title>",
}
_OF_A_RUN = {"log.txt": r"[-\d]{10} [:,\d]+ [A-Z]+ ", "run.lock": r"\d+@"}
_BYTES_READ = 4096


def require_own_reports(folder: Path, names: Iterable[str] = tuple(_BEGINNINGS)) -> None:
    """Raises if writing these would replace a file that mtt did not write."""
    for name in names:
        path = folder / name
        if path.is_file() and not _is_ours(path):
            raise InputError(
                "mtt did not write this file, so it is not replaced. Move it, or give --out another folder.",
                path,
            )


def require_room_for_a_run(folder: Path, inputs: Iterable[Path] = ()) -> None:
    names = (*_BEGINNINGS, *_OF_A_RUN)
    refuse_inputs((folder / name for name in names), inputs)
    require_own_reports(folder, names)


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    present = [path for path in inputs if path.exists()]
    for output in outputs:
        if output.is_file() and any(map(output.samefile, present)):
            raise InputError(
                "this file is an input, so it is not replaced. Give --out another folder.", output
            )


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_BYTES_READ).decode(errors="replace")
    return not start or bool(re.match((_BEGINNINGS | _OF_A_RUN)[path.name], start, re.DOTALL))
