"""A real Dask cluster on loopback. Import `dask_cluster` into a test module or a conftest.py."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.paths import REPO

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_START_SECONDS = 120


class Cluster:
    """Each process has a working folder and a cache of its own, under `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self.address = None
        self.workers = []
        """Their processes. Nothing restarts one that a test kills."""
        self._processes = []

    def start_scheduler(self):
        contact = self.folder / "scheduler.json"
        options = ("--port", "0", "--scheduler-file", str(contact))
        scheduler = self._start("scheduler", "dask_scheduler", options, {})
        deadline = time.monotonic() + _START_SECONDS
        while self.address is None:
            assert scheduler.poll() is None and time.monotonic() < deadline, "the scheduler did not start"
            try:
                self.address = json.loads(contact.read_text())["address"]
            except (OSError, ValueError):
                time.sleep(0.05)

    def add_workers(self, count, **environment):
        from distributed import Client

        options = (self.address, "--no-nanny", "--nthreads", "1", "--memory-limit", "0")
        for _ in range(count):
            self.workers.append(
                self._start(f"worker-{len(self.workers)}", "dask_worker", options, environment)
            )
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(sum(worker.poll() is None for worker in self.workers), _START_SECONDS)

    def stop(self):
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, name, module, options, environment):
        home = self.folder / name
        home.mkdir(parents=True)
        own = {
            "MTT_CACHE": str(home / "cache"),
            "DASK_TEMPORARY_DIRECTORY": str(home),
            "PYTHONPATH": str(REPO),
        }
        with (home / "log.txt").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.{module}", *options, *_LOOPBACK],
                cwd=home,
                env={**os.environ, **own, **environment},
                stdout=log,
                stderr=log,
            )
        self._processes.append(process)
        return process


@contextmanager
def running_cluster(folder, workers=2):
    pytest.importorskip("distributed")
    cluster = Cluster(folder)
    try:
        cluster.start_scheduler()
        if workers:
            cluster.add_workers(workers)
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def dask_cluster(tmp_path_factory):
    """A scheduler at `.address`, with two single-threaded `.workers`."""
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster
