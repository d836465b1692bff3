import os
import signal
import socket
from pathlib import Path

import numpy as np
import pytest
from running import (
    BATCH,
    GRID,
    ONLINE,
    PLUGIN,
    QUIET,
    WINE,
    contents,
    loopback_cluster,
    scenario,
    written,
)

import somsim
from somsim.engine.executors import cluster, remote
from somsim.plugin import Listener, Rows
from somsim.signals.cluster import rows as cluster_rows
from somsim.signals.cluster.workers import Workers
from somsim.signals.rows import leaf_size

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
SHORT = {"topology": GRID, "epochs": 3, "seed": 1}


@pytest.fixture(scope="module")
def client():
    with loopback_cluster() as workers, distributed.Client(workers, set_as_default=False) as client:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [s for process in processes for s in process.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
        yield client


@pytest.fixture(scope="module")
def rows():
    """Eleven leaves and a bit, far from the origin, so that any other order of sums would show."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(11 * leaf_size(3) + 77, 3)) * [1, 1e3, 1e-3] + 1e6
    values[rng.random(values.shape) < 0.01] = np.nan
    return values


def kill_a_worker(client):
    """Its nanny starts another, which holds nothing."""
    client.wait_for_workers(2)
    holdings = client.has_what()
    address = max(holdings, key=lambda worker: len(holdings[worker]))
    os.kill(client.run(os.getpid, workers=[address])[address], signal.SIGKILL)


@pytest.mark.parametrize("leaves", [1, 2, 4, 8])
def test_parts_of_any_size_merge_in_the_local_tree(client, rows, leaves, monkeypatch):
    def visit(leaf):
        return leaf.first, len(leaf)

    def pair(*both):
        return both

    monkeypatch.setattr(cluster_rows, "part_size", lambda *_: leaves * leaf_size(3))
    spread = cluster_rows.ClusterArray.of(rows, Workers(client)).rows(None, None, 1)
    assert spread.fold(visit, pair) == Rows(rows).fold(visit, pair)
    assert list(spread.map(visit)) == list(Rows(rows).map(visit))


def test_rows_stay_on_the_workers_and_give_the_local_files_though_one_is_killed(client, rows):
    class Killer(Listener):
        def progressed(self, run, training):
            if training.step == 1:
                visits.update(training.source.rows.map(lambda leaf: os.getpid()))
                kill_a_worker(client)

    visits = set()
    np.save("rows.npy", rows)
    data = {"kind": "file", "path": "rows.npy", "holdout": 0.1}
    given = scenario({"kind": "kfm", "topology": GRID, "epochs": 3}, data)
    somsim.run(given, "local")
    somsim.run(given, "dask", client=client, listeners=[Killer()])
    assert contents("dask") == contents("local")
    assert len(visits) == 2 and os.getpid() not in visits


def test_a_sweep_of_a_plugin_spreads_over_workers_that_lack_its_file_and_data(client):
    class Remover(Listener):
        def planned(self, runs):
            Path("p.py").unlink()
            Path("wine.csv").unlink()

    client.wait_for_workers(2)
    Path("p.py").write_text(PLUGIN)
    Path("wine.csv").write_bytes(Path(WINE["path"]).read_bytes())
    model = {"kind": "shifted", "shift": {"sweep": [13, *range(11)]}}
    given = scenario(model, WINE | {"path": "wine.csv"})
    with pytest.warns(RuntimeWarning, match="unlucky"):
        somsim.run(given, "local", plugins=["p.py"])
        somsim.run(given, "dask", plugins=["p.py"], client=client, listeners=[Remover()])
    (files, results), (dask_files, dask_results) = contents("local"), contents("dask")
    processes = {int(dask_files.pop(name)) for name in files if name.endswith("process.txt")}
    assert processes == set(client.run(os.getpid).values())
    assert dask_files.items() < files.items()
    assert [row | {"error": ""} for row in dask_results] == [row | {"error": ""} for row in results]


def test_whole_runs_outlive_a_killed_worker_and_an_interrupt(cli, client, monkeypatch):
    def advance(self, parcel, stop, task):
        answer = usual(self, parcel, stop, task)
        slices.append(answer)
        if len(slices) == 1:
            kill_a_worker(client)
        if len(slices) == 3:
            signal.raise_signal(signal.SIGINT)
        return answer

    usual, slices = cluster.Cluster.advance, []
    given = written(scenario(ONLINE | {"signals": 1500}, checkpoint_seconds=0))
    somsim.run(given, "local")
    monkeypatch.setattr(remote, "_SHORTEST_SLICE_SECONDS", 0)
    monkeypatch.setattr(cluster.Cluster, "advance", advance)
    address = client.scheduler.address
    command = ("run", given, "--out", "dask", "--scheduler", address, *QUIET)
    ended = cli(*command)
    assert ended.status == 130 and f"--scheduler {address}" in ended.err
    assert Path("dask/runs/0-m-d/checkpoint.npz").read_bytes() == slices[2].checkpoint
    assert cli(*command, "--resume").status == 0
    assert contents("dask") == contents("local")


@pytest.mark.parametrize("on_workers", [True, False])
def test_a_dask_array_gives_the_network_of_its_values(client, rows, on_workers):
    import dask.array

    array = dask.array.from_array(rows[:40_000].astype(np.float32), chunks=(9001, 2))
    net = somsim.fit(array, client=client if on_workers else None, **SHORT)
    local = somsim.fit(array.compute(), **SHORT)
    assert np.array_equal(net.weights, local.weights)
    assert np.array_equal(net.winners(array), local.winners(array.compute()))


def test_a_dask_frame_gives_the_network_of_the_pandas_frame(client, rows):
    import dask.dataframe
    import pandas as pd

    frame = pd.DataFrame(rows[:40_000], columns=["a", "b", "c"])
    frame["kind"] = np.where(frame.a > 1e6, "high", "low")
    frame["mass"] = 1.0 + frame.index % 3
    parted = dask.dataframe.from_pandas(frame.assign(n=frame.index), npartitions=4)
    parted = parted[parted.n >= 15_000].drop(columns="n")
    options = SHORT | {"label": "kind", "row_weights": "mass", "scale": "standard"}
    for mode in ("batch", "online"):
        net = somsim.fit(parted, client=client, mode=mode, **options)
        local = somsim.fit(frame[15_000:], mode=mode, **options)
        assert net.columns == ["a", "b", "c"] and np.array_equal(net.weights, local.weights)
        assert np.array_equal(net.labels, local.labels)


def test_a_mistake_in_the_rows_gets_the_local_message(client, rows):
    with pytest.raises(somsim.SomsimError, match="'x2' holds a value that is infinite"):
        somsim.fit(np.vstack([rows, [0, np.inf, 0]]), client=client, **SHORT)


def test_an_address_without_a_scheduler_exits_2(cli, monkeypatch):
    monkeypatch.setattr("somsim.signals.cluster.workers._CONNECTING_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        status, _, err = cli("run", written(scenario(BATCH)), "--scheduler", address)
    assert status == 2 and f"cannot reach {address}" in err and not Path("results").exists()
