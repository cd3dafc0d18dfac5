"""Where runs live, alone or in an experiment's folder, and finding earlier ones."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mtt_tui.formats.files import make_shared_folder
from mtt_tui.model.errors import InputError
from mtt_tui.model.summary import Overview
from mtt_tui.runs.database import FILE_NAME, holds_run
from mtt_tui.runs.lock import is_live
from mtt_tui.runs.record import RunRecord
from mtt_tui.runs.store import RunStore

RUNS_FOLDER = Path(".mtt/runs")
_ALIASES = ("latest", "previous")
MANIFEST_NAME = "experiment.json"
_MOST_LOOKED_AT = 10
POOLED_NAME = "pooled"


@dataclass(frozen=True, slots=True)
class PastRun:
    folder: Path
    record: RunRecord
    summary: Overview | None
    live: bool

    @property
    def started(self) -> datetime:
        return datetime.fromisoformat(self.record.started)


def make_runs_folder() -> None:
    make_shared_folder(RUNS_FOLDER)
    ignore_file = RUNS_FOLDER.parent / ".gitignore"
    if not ignore_file.exists():
        ignore_file.write_text("*\n")


def _stem(truth: Path) -> str:
    return re.sub(r"[^\w.-]+", "-", truth.stem)[:60]


def new_run_folder(truth: Path) -> Path:
    make_runs_folder()
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{_stem(truth)}"
    for attempt in itertools.count(1):
        folder = RUNS_FOLDER / (name if attempt == 1 else f"{name}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder.absolute()


def past_runs() -> list[PastRun]:
    """The readable runs under the working directory, newest first."""
    return sorted(_read_runs(), key=lambda run: run.started, reverse=True)


def trend(runs: Iterable[PastRun], run: PastRun) -> list[float]:
    """The pass rates of the complete runs of the same test, up to `run`, oldest first."""
    earlier = [each for each in runs if _test(each) == _test(run) and each.started <= run.started]
    earlier.sort(key=lambda each: each.started)
    return [rate for each in earlier if (rate := _complete_pass_rate(each)) is not None]


def run_before(folder: Path, record: RunRecord) -> PastRun | None:
    """The last complete run of the same test."""
    own = PastRun(folder, record, None, False)
    named = sorted(RUNS_FOLDER.glob(f"*-{_stem(record.spec.truth)}*/{FILE_NAME}"), reverse=True)[
        :_MOST_LOOKED_AT
    ]
    earlier = (run for run in _read_runs(named) if run.started < own.started and _test(run) == _test(own))
    complete = (run for run in earlier if _complete_pass_rate(run) is not None)
    return max(complete, key=lambda run: run.started, default=None)


def _test(run: PastRun) -> tuple[object, ...]:
    spec = run.record.spec
    return spec.truth, spec.mode, spec.excluded_only, spec.voice, spec.condition


def _complete_pass_rate(run: PastRun) -> float | None:
    """`None` for a trial, and where answers are missing: an outage is no drop in quality."""
    summary = run.summary
    if run.live or run.record.spec.limit or summary is None:
        return None
    unanswered = summary["not_asked"] or summary["transactions"]["server_failed"] or summary["asr_errors"]
    return None if unanswered else summary["pass_rate"]


def find_run(name: str) -> Path:
    """The folder that a RUN argument means: a path, a name under `.mtt/runs`, `latest` or `previous`.

    It may be an experiment's.
    """
    path = Path(name)
    for folder in (path, RUNS_FOLDER / path):
        if holds_run(folder) or is_experiment(folder):
            return folder.absolute()
    if path.name == FILE_NAME and path.is_file():
        return path.parent.absolute()
    if name not in _ALIASES:
        if inside := sorted(database.parent.name for database in path.glob(f"*/{FILE_NAME}")):
            raise InputError(f"This folder holds runs. Name one of them, such as {path / inside[-1]}.", name)
        raise InputError(f"There is no run here. Give a folder that holds {FILE_NAME}, or `latest`.", name)
    runs = sorted([*((run.started, run.folder) for run in _read_runs()), *_dated_experiments()], reverse=True)
    if _ALIASES.index(name) >= len(runs):
        raise InputError(
            f"There is no {name} run here. Give a run's folder, or start one with `mtt run`.",
            RUNS_FOLDER.absolute(),
        )
    return runs[_ALIASES.index(name)][1]


def experiment_folders() -> list[Path]:
    return [manifest.parent.absolute() for manifest in RUNS_FOLDER.glob(f"*/{MANIFEST_NAME}")]


def _dated_experiments() -> Iterator[tuple[datetime, Path]]:
    for folder in experiment_folders():
        with suppress(OSError, ValueError, KeyError, TypeError):
            manifest = json.loads((folder / MANIFEST_NAME).read_bytes())["content"]
            yield datetime.fromisoformat(manifest["started"]), folder


def _read_runs(databases: Iterable[Path] | None = None) -> Iterator[PastRun]:
    for database in RUNS_FOLDER.glob(f"*/{FILE_NAME}") if databases is None else databases:
        store = RunStore(database.parent.absolute())
        try:
            yield PastRun(store.folder, store.record(), store.summary(), is_live(store.folder))
        except InputError:
            continue


def is_experiment(folder: Path) -> bool:
    return (folder / MANIFEST_NAME).is_file() and not holds_run(folder)


def experiment_of(folder: Path) -> Path | None:
    """The experiment that `folder` is, or is a run of."""
    return next(filter(is_experiment, (folder, folder.absolute().parent)), None)


def run_within(folder: Path) -> Path:
    """Where one run is needed, a cross-validation stands for its pooled run."""
    if not is_experiment(folder):
        return folder
    if not holds_run(folder / POOLED_NAME):
        raise InputError(
            "This is a comparison, or a cross-validation that is not finished, so it has no single run."
            " Name one of the runs in its folder.",
            folder,
        )
    return folder / POOLED_NAME
