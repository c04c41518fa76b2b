"""The timed jobs. Each runs in a fresh process, and imports the library only once it is there."""

import subprocess
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed._race import best_time, n_jobs, peak_megabytes, set_threads
from benchmarks.speed.goals._inputs import clusters, counts, ratings

MILLION = 1_000_000


def in_process(job, *arguments, threads=1, checkout=None):
    """A job's result, from this library or from another checkout of it."""
    set_threads(threads)
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_from_checkout, checkout, job, *arguments).result()


def _from_checkout(checkout, job, *arguments):
    if checkout:
        sys.path.insert(0, str(checkout))
    return job(*arguments)


def seconds(function, *arguments):
    return best_time(lambda _: function(*arguments), None)[0]


def check(X):
    from skmanifoldcheck import ManifoldCheck

    return ManifoldCheck(n_jobs=n_jobs()).fit(X)


def stages(X):
    """Seconds up to the fit, the text and the page; the last two compute what the fit left out."""
    reports = []
    fit = seconds(lambda: reports.append(check(X).report_))
    text = fit + min(best_time(repr, report, repeats=1)[0] for report in reports)
    return fit, text, text + best_time(lambda report: report.to_html(), reports[0], repeats=1)[0]


def warm_up():
    """Load the kernels that small and large tables use."""
    check(clusters(300, 5, 3, 3)[0]).report_.to_html()
    check(clusters(2_500, 50, 3, 2)[0]).report_.to_html()


def real_tables(tables):
    """For each table, `stages` and the seconds of umap-learn's default fit."""
    from umap import UMAP

    umap = partial(UMAP, random_state=0, n_jobs=1)
    warnings.filterwarnings("ignore", "compatibility_layout")
    warm_up()
    for X in tables.values():  # its neighbour search is compiled only for large tables
        umap(n_epochs=11).fit(X)
    return {name: (stages(X), seconds(umap().fit, X)) for name, X in tables.items()}


def fits(tables):
    warm_up()
    return {name: seconds(check, X) for name, X in tables.items()}


def wide_table():
    from sklearn.decomposition import PCA

    X = clusters(2_000, 12_000, 5, 0.3)[0]
    warm_up()
    return seconds(check, X), seconds(PCA(50, random_state=0).fit, X)


def million_clusters():
    X = clusters(MILLION, 50, 20, 2)[0]
    warm_up()
    elapsed, fitted = best_time(check, X)
    return elapsed, peak_megabytes(), fitted.n_clusters_, fitted.report_.check.clusters.n_rows_used


def million_ring():
    from skmanifoldcheck.datasets import make_shape

    X = make_shape("ring", MILLION, n_features=50, random_state=77).X
    check(X[:3_000])
    return seconds(check, X)


def million_tsne():
    from benchmarks.speed.tsne import blobs, ours, recall

    ours(blobs(20_000))
    elapsed, Y = best_time(ours, X := blobs(MILLION))
    return elapsed, peak_megabytes(), recall(X, Y)


def _command(table, *options):
    arguments = [sys.executable, "-m", "skmanifoldcheck", table, *options]
    subprocess.run(arguments, check=True, capture_output=True)


def interfaces(n_rows):
    """Seconds by job, interface and input. The first is a plain check."""
    import pandas as pd
    from anndata import AnnData

    from skmanifoldcheck import ManifoldCheck, compare_embeddings, separation_test

    X, y = clusters(n_rows, 30, 6, 1.5)
    maps = {"first": X[:, :2], "second": np.tanh(X[:, 2:4])}
    tied, cells = ratings(n_rows), counts(n_rows, 2_000)
    warm_up()
    with TemporaryDirectory() as folder:
        files = {name: Path(folder, name) for name in ("X.csv", "tied.npy", "cells.h5ad", "r.html")}
        frame = pd.DataFrame(X).add_prefix("length_")
        frame.assign(group=[f"group {number}" for number in y]).to_csv(files["X.csv"], index=False)
        np.save(files["tied.npy"], tied)
        AnnData(cells).write_h5ad(files["cells.h5ad"])
        jobs = {
            ("Check", "estimator", "clusters"): partial(check, X),
            ("`separation_test`", "function", "clusters"): partial(separation_test, X, y),
            ("`separation_`", "estimator", "clusters"): (
                lambda: ManifoldCheck().fit(X, y).separation_
            ),
            ("`compare_embeddings`", "function", "two maps"): partial(compare_embeddings, X, maps),
            ("Ranking", "estimator", "two maps"): partial(ManifoldCheck().fit, X, embedding=maps),
            ("Page", "estimator", "clusters"): lambda: check(X).report_.to_html(),
            ("Page, with separation", "command", "clusters, CSV"): (
                partial(_command, files["X.csv"], "-o", files["r.html"])
            ),
            ("Check", "estimator", "sparse counts"): partial(check, cells),
            ("Check", "estimator", "counts, AnnData"): partial(check, AnnData(cells)),
            ("Text", "command", "counts, h5ad"): partial(_command, files["cells.h5ad"]),
            ("Check", "estimator", "tied ratings"): partial(check, tied),
            ("Text", "command", "tied ratings, npy"): partial(_command, files["tied.npy"]),
        }
        return {title: seconds(job) for title, job in jobs.items()}
