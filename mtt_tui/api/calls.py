"""Running, opening, comparing and checking, as a guest in the caller's process."""

import asyncio
import gc
import inspect
import os
import sys
import threading
from collections.abc import Awaitable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from mtt_tui.api.frames import as_file
from mtt_tui.api.results import Check, Diff, Improvements, Run, as_written
from mtt_tui.config.options import OPTIONS, RunOptions, checked_options
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.function import Function
from mtt_tui.experiments.nlu.explaining import explaining
from mtt_tui.formats.reading import read_as
from mtt_tui.improving.job import Improve
from mtt_tui.model.errors import InputError, MttError, os_error_words
from mtt_tui.reports.diff import diff_runs
from mtt_tui.runs.history import find_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import did_you_mean
from mtt_tui.workflows.check import check_file
from mtt_tui.workflows.explain import Explain
from mtt_tui.workflows.job import Job, Listener
from mtt_tui.workflows.plan import RunPlan
from mtt_tui.workflows.report import findings_as_run
from mtt_tui.workflows.run import NewRun

if TYPE_CHECKING:
    from pandas import DataFrame

Place = str | os.PathLike[str]
Data = Union[Place, "DataFrame", Sequence[Mapping[str, Any]]]


def run(truth: Data, **options: Any) -> Run:
    """Test `truth`, as `mtt run` does. Any run option is a keyword, and `nlu_engine` may be a function."""
    job = _ThreadedRun(truth, options)
    try:
        return job.outcome.result()
    except KeyboardInterrupt:
        job.interrupt().result()
        raise


async def run_async(truth: Data, **options: Any) -> Run:
    """As `run`, but the caller's loop goes on meanwhile, and an async engine runs in it."""
    job = _ThreadedRun(truth, options, asyncio.get_running_loop())
    try:
        return await asyncio.wrap_future(job.outcome)
    except asyncio.CancelledError:
        await asyncio.wrap_future(job.interrupt())
        raise


def open_run(run: Place = "latest") -> Run:
    """A run's folder, `latest` or `previous`. Nothing is written, and no engine is asked."""
    with _as_guest():
        return Run(findings_as_run(_load(run)))


def explain(run: Place = "latest", **options: Any) -> Run:
    """Find the root causes, as `mtt explain` does. A run whose engine was a function needs it again."""
    function, flags = _function_and_flags(options)
    with _as_guest():
        folder, flags = find_run(os.fspath(run)), replace(flags, explain=True)
        job = _ExplainWith(folder, flags, function) if function else explaining(folder, flags)
        _perform(job)
    assert job.result
    return Run(job.result)


def improve(
    run: Place = "latest", *, apply: str | None = None, pipelines: Sequence[Place] = (), **options: Any
) -> Improvements:
    """Try changes and rank them, as `mtt improve` does. `apply` tries one kind, and saves it."""
    flags = _function_and_flags(options)[1]
    with _as_guest():
        _perform(job := Improve(find_run(os.fspath(run)), flags, list(map(Path, pipelines)), apply))
    return Improvements(as_written(job.as_json()))


def diff(before: Place, after: Place) -> Diff:
    """What was fixed and what regressed between two runs, as `mtt diff` tells it."""
    with _as_guest():
        found = diff_runs(_load(before), _load(after))
    found.require_pairs()
    return Diff(found.as_json())


def check(
    file: Place,
    *,
    audio: Place | None = None,
    domain: Place | None = None,
    encoding: str | None = None,
    columns: str | None = None,
) -> Check:
    """Read and lint a file, as `mtt check` does. An unreadable file is a problem, not an exception."""
    options = checked_options(
        {"truth": file, "audio": audio, "domain": domain, "encoding": encoding, "columns": columns}
    )
    with _as_guest(), read_as(options):
        report = check_file(Path(file), options.audio, options.domain)
    return Check(report.as_json(), report.problems)


def _perform(job: Job) -> None:
    """In a thread, so that it needs no signal of the caller's, and works inside a running loop."""
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(copy_context().run, job.run_to_end, Listener(), loop := asyncio.new_event_loop())
        try:
            work.result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(job.stop)
            raise


def _load(run: Place) -> ScoredRun:
    return ScoredRun.load(find_run(os.fspath(run)))


@contextmanager
def _as_guest() -> Iterator[None]:
    """Errors are mtt's own, and the caller's garbage is not left frozen with a large run."""
    frozen_before = gc.get_freeze_count()
    try:
        yield
    except OSError as error:
        raise InputError(os_error_words(error)) from error
    finally:
        if not frozen_before:
            gc.unfreeze()


def _function_and_flags(given: dict[str, Any]) -> tuple[Function | None, RunOptions]:
    for name in given.keys() - OPTIONS.keys():
        raise InputError(f"`{name}` is not a run option.{did_you_mean(name, OPTIONS)}")
    if callable(function := given.get("nlu_engine")):
        return function, checked_options(given | {"nlu_engine": _name_of(function)})
    return None, checked_options(given)


def _with_function(spec: RunSpec, function: Function | None) -> RunSpec:
    if not (function and spec.nlu):
        return spec
    return replace(spec, nlu=replace(spec.nlu, settings={**spec.nlu.settings, "function": function}))


class _ExplainWith(Explain):
    def __init__(self, folder: Path, flags: RunOptions, function: Function | None) -> None:
        super().__init__(folder, flags)
        self._function = function

    def adapted(self, spec: RunSpec) -> RunSpec:
        return _with_function(spec, self._function)


class _ThreadedRun(NewRun):
    """Starts at once, in a thread and a loop of its own, so that it needs no signal of the caller's."""

    def __init__(
        self, truth: Data, given: dict[str, Any], home: asyncio.AbstractEventLoop | None = None
    ) -> None:
        with _as_guest():
            path, given = as_file(truth, "truth"), given | {"train": as_file(given.get("train"), "train")}
        function, flags = _function_and_flags(given | {"truth": path})
        self._function = _awaited_in(home, function) if home and function else function
        super().__init__(flags)
        self.command = f"mtt_tui.run({os.fspath(path)!r}{', ...' if any(given.values()) else ''})"
        self._loop = asyncio.new_event_loop()
        self.outcome: Future[Run] = Future()
        self.outcome.set_running_or_notify_cancel()
        threading.Thread(target=copy_context().run, args=[self._work], name="mtt run", daemon=True).start()

    def adapted(self, plan: RunPlan) -> RunPlan:
        return replace(plan, spec=_with_function(plan.spec, self._function))

    def interrupt(self) -> Future[None]:
        """Done once the answers so far and their reports are written."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self.stop)
        ended: Future[None] = Future()
        ended.set_running_or_notify_cancel()
        self.outcome.add_done_callback(lambda _: ended.set_result(None))
        return ended

    def _work(self) -> None:
        try:
            with _as_guest():
                self.run_to_end(Listener(), self._loop)
                if self.result is None:
                    raise MttError("The run was stopped before it began.")
                done = Run(self.result)
            self.outcome.set_result(done)
        except BaseException as error:
            self.outcome.set_exception(error)


def _name_of(function: Function) -> str:
    """As `--nlu-engine` names it; in angle brackets if that would not find it, as with a lambda."""
    named = function if hasattr(function, "__qualname__") else type(function)
    module, name = named.__module__ or "builtins", named.__name__
    return (
        f"{module}:{name}"
        if getattr(sys.modules.get(module), name, None) is function
        else f"{module}:<{name.strip('<>')}>"
    )


def _awaited_in(loop: asyncio.AbstractEventLoop, function: Function) -> Function:
    """The caller's clients and locks belong to the caller's loop."""

    async def wait_for(answer: Awaitable[Any]) -> Any:
        return await answer

    async def there(answer: Awaitable[Any]) -> Any:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(wait_for(answer), loop))

    @wraps(function)
    def call(text: str) -> Any:
        return there(answer) if inspect.isawaitable(answer := function(text)) else answer

    return call
