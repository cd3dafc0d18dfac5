import os
import socket

import pytest

from mtt_tui.engines import cluster
from mtt_tui.model.errors import InputError
from tests.stand_ins.cluster import running_cluster

pytest.importorskip("distributed")


def test_a_cluster_needs_workers_that_run_this_version(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.2)
    older = tmp_path / "older" / "mtt_tui-0.0.1.dist-info"
    older.mkdir(parents=True)
    (older / "METADATA").write_text("Name: mtt-tui\nVersion: 0.0.1\n")
    with running_cluster(tmp_path / "cluster", workers=0) as running:
        with pytest.raises(InputError, match="has no worker"):
            cluster.connect(running.address)
        running.add_workers(1)
        with cluster.connect(running.address) as client:
            assert client.submit(os.getpid).result() == running.workers[0].pid
        running.add_workers(1, PYTHONPATH=str(older.parent))
        with pytest.raises(InputError, match=r"but the worker \S+ has mtt 0\.0\.1\. Install the same"):
            cluster.connect(running.address)
        (older / "METADATA").write_text("Name: mtt-tui\n")
        with pytest.raises(InputError, match=r"but the worker \S+ has no mtt\."):
            cluster.connect(running.address)


def test_an_address_where_nothing_listens_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            cluster.connect(address)


def test_a_malformed_address_is_explained():
    with pytest.raises(InputError, match="Write it as tcp://HOST:8786"):
        cluster.connect("tcp://127.0.0.1:port")
