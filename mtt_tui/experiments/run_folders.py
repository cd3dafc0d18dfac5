"""The `run_N` folders that a comparison writes into `--out`, beside whatever the user keeps there."""

import re
from contextlib import suppress
from pathlib import Path

from mtt_tui.reports.rasa.folder import LIST_NAME, replace_files

_RUN = re.compile(r"run_\d+")


def remove_earlier_runs(out: Path) -> None:
    """Only the files that mtt wrote go, and the folders that this empties."""
    for run in out.glob("run_*"):
        if _RUN.fullmatch(run.name) and not run.is_symlink():
            for listing in list(run.rglob(LIST_NAME)):
                _empty(listing, out)


def _empty(listing: Path, out: Path) -> None:
    replace_files(listing.parent, "nlu", {})
    listing.unlink()
    with suppress(OSError):
        for folder in listing.relative_to(out).parents[:-1]:
            (out / folder).rmdir()
