"""Replacing one set of files in a results folder, which may hold the user's own files too."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from mtt_tui.formats.files import keep_backup, write_atomically
from mtt_tui.model.errors import InputError
from mtt_tui.reports.own_files import refuse_inputs
from mtt_tui.runs.record import RunRecord

LIST_NAME = ".mtt-files"
FORMAT = 1
_RASA_NAME = re.compile(
    r"(?:(?:failed|successful)_(?:test_)?stories|stories_with_warnings)\.\w+|.+_(?:report|errors|successes)\.json"
)


def require_results_folder(out: Path) -> None:
    """Call it before the work that the files report on."""
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError("This is a file. Give --out a folder.", nearest)
    _read_list(out)


def refuse_inputs_in_results(out: Path, inputs: Iterable[Path]) -> None:
    """Such as `results/failed_test_stories.yml`, tested again."""
    refuse_inputs((path for path in out.glob("*") if _RASA_NAME.fullmatch(path.name)), inputs)


def replace_files(
    out: Path, kind: str, files: Mapping[str, str | bytes], stale: Iterable[str] = ()
) -> list[Path]:
    """Write `files`, then remove the rest of what was last written as `kind`, and of `stale`.

    A file of one of these names that mtt did not write, as Rasa's own would be, is backed up first.
    """
    written = _read_list(out)
    ours = {name for names in written.values() for name in names}
    for name in sorted({*files, *written.get(kind, ()), *stale}):
        path = out / name
        there = Path(name).name == name and path.is_file()
        if there and name not in ours:
            keep_backup(path, path.read_bytes())
        if name in files:
            write_atomically(path, files[name])
        elif there:
            path.unlink()
    listed = {"format": FORMAT, "files": written | {kind: sorted(files)}}
    write_atomically(out / LIST_NAME, json.dumps(listed, indent=1) + "\n")
    return [out / name for name in files]


def mark_baseline(out: Path, kind: str, record: RunRecord | None) -> None:
    """Rasa's files have no place for the engine's name, and these would pass for the bot's."""
    engine, note = record and record.nlu, {}
    if engine and engine.label.removeprefix("the ").startswith("built-in baseline"):
        text = f"The {kind} results here are not a Rasa model's. They are those of mtt's {engine.label}.\n"
        note = {f"BASELINE-{kind}.txt": text}
    if note or _read_list(out).get(f"baseline {kind}"):
        replace_files(out, f"baseline {kind}", note)


def _read_list(out: Path) -> dict[str, list[str]]:
    try:
        listed = json.loads((out / LIST_NAME).read_bytes())
        if listed["format"] > FORMAT:
            raise InputError("A newer mtt wrote this folder. Upgrade mtt, or give --out another folder.", out)
        return {kind: [str(name) for name in names] for kind, names in listed["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
