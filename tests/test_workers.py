"""The same results in threads, in other processes, on Dask and from a read-only install."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import skmanifoldcheck
from skmanifoldcheck import BetaMixture, ManifoldCheck, ParallelAnalysisID
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.embedding import TSNEGraph, perplexity_maps
from skmanifoldcheck.inference import select_perplexity

X = make_shape("ring", 120, n_features=8, random_state=0).X


@pytest.fixture(scope="module")
def expected():
    return ManifoldCheck().fit(X).report_.to_json()


def test_threads(expected):
    with ThreadPoolExecutor(3) as pool:
        checks = list(pool.map(lambda _: ManifoldCheck(n_jobs=2).fit(X), range(3)))
    assert {check.report_.to_json() for check in checks} == {expected}


@pytest.mark.parametrize(
    "start", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_processes(expected, start):
    with multiprocessing.get_context(start).Pool(1) as pool:
        check = pool.apply_async(ManifoldCheck(n_jobs=2).fit, (X,)).get(timeout=300)
    assert check.report_.to_json() == expected


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


LEVELS = np.random.default_rng(0).beta(2, 5, size=(300, 1))
JOBS = {
    "check": lambda n: ManifoldCheck(n_jobs=n).fit(X).report_.to_json(),
    "sweep": lambda n: select_perplexity(X, [5, 20], n_jobs=n).embeddings,
    "restarts": lambda n: BetaMixture(n_init=3, random_state=0, n_jobs=n).fit(LEVELS).a_,
    "shuffles": lambda n: ParallelAnalysisID(n_jobs=n).fit(X).thresholds_,
}


@pytest.mark.parametrize("job", JOBS)
def test_a_dask_cluster_does_the_work(client, job):
    alone, before = JOBS[job](1), tasks_done(client)
    with joblib.parallel_config(backend="dask"):
        assert_array_equal(JOBS[job](2), alone)
    assert tasks_done(client) > before


def test_dask_is_sent_the_prepared_table_once_for_all_tasks(client, monkeypatch):
    sent = []

    def reduce(graph, protocol):
        sent.append(graph)
        return object.__reduce_ex__(graph, protocol)

    monkeypatch.setattr(TSNEGraph, "__reduce_ex__", reduce, raising=False)
    with joblib.parallel_config(backend="dask"):
        sweep = perplexity_maps(X, range(5, 13), n_jobs=2)
    assert len(sweep.embeddings) == 8
    assert len(sent) == 1


def test_an_install_with_nowhere_to_write(tmp_path):
    package = tmp_path / "skmanifoldcheck"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(skmanifoldcheck.__file__).parent, package, ignore=ignored)
    # A file in the place of each cache folder stops even root from writing there.
    for module in package.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    nowhere = str(package / "__pycache__" / "home")
    env = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], nowhere)
    code = (
        "import skmanifoldcheck.report, skmanifoldcheck.distances as d, numpy;"
        "print(d.metric_space(numpy.array([[0.0, 0], [3, 4]])).pairwise().max(), d.__file__)"
    )
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, capture_output=True)
    assert run.stdout.decode().split() == ["5.0", str(package / "distances/__init__.py")], (
        run.stderr
    )


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, skmanifoldcheck; print({'sklearn', 'numba'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
