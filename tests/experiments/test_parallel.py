"""The built-in baseline in real worker processes."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from mtt_tui.experiments.experiment import past_experiments
from mtt_tui.runs.store import RunStore
from tests.experiments.project import FLIGHTS, latest, local_config, read_json

psutil = pytest.importorskip("psutil")


def arguments(*more):
    configs = local_config("usual"), local_config("weak", 0.01)
    return ["test", "nlu", "-u", str(FLIGHTS), "-c", *configs, "-r", "1", "-p", "0", "50", "--no-plot", *more]


@contextmanager
def started(*more):
    with subprocess.Popen(
        [sys.executable, "-m", "mtt_tui", *arguments(*more)], stderr=subprocess.PIPE
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def cells(state):
    return [cell for each in past_experiments() if each.live for cell in each.cells if cell.state == state]


def workers(process):
    found = []
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.Error):
            found += [child] if "mtt_tui.experiments.worker" in child.cmdline() else []
    return found


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def results():
    answers = [list(RunStore(cell.run_folder).answer_rows()) for cell in latest().cells]
    return read_json("results/results.json"), latest().conclusion, answers


@pytest.fixture
def in_one_process(mtt):
    assert mtt(*arguments("--jobs", "1")).status == 0
    return results()


@pytest.mark.slow
def test_processes_give_the_same_answers_although_a_worker_is_killed(in_one_process):
    with started("--jobs", "2") as process:
        until(lambda: workers(process))[0].kill()
        assert process.wait() == 0
    assert results() == in_one_process


@pytest.mark.slow
def test_dask_gives_the_same_answers_although_a_worker_is_killed(in_one_process, dask_cluster):
    with started("--scheduler", dask_cluster.address) as process:
        until(lambda: sum(cell.activity == "On the cluster" for cell in cells("running")) == 2)
        dask_cluster.workers[0].kill()
        assert process.wait() == 0
    assert results() == in_one_process


@pytest.mark.slow
@pytest.mark.parametrize("cause", [signal.SIGKILL, signal.SIGTERM])
def test_a_stopped_experiment_leaves_no_worker_and_resumes(in_one_process, mtt, cause):
    with started("--jobs", "2") as process:
        until(lambda: cells("done"))
        left = workers(process)
        process.send_signal(cause)
        assert process.wait() == -cause
    assert left and until(lambda: all(map(gone, left)))
    assert not latest().finished and "Not finished" in mtt("report").out
    done = [cell.run_folder / "run.db" for cell in latest().cells if cell.run_folder]
    written = [path.stat().st_mtime_ns for path in done]
    assert mtt("resume", "--jobs", "1").status == 0
    assert [path.stat().st_mtime_ns for path in done] == written
    assert results() == in_one_process


def test_a_cell_whose_worker_always_dies_fails_in_the_end(mtt, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    done = mtt(*arguments("--jobs", "2"))
    assert done.status == 3 and "Its worker ended 3 times" in done.out
