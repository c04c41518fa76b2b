"""False alarms and right counts of cluster_test and separation_test on generated tables."""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
from joblib import Parallel, delayed
from sklearn.cluster import KMeans

from benchmarks._tables import print_table
from benchmarks.calibration._cluster_families import CLUSTERS, ONE_PIECE, SWEEPS, Draw
from benchmarks.calibration._peers import hdbscan, leiden
from benchmarks.calibration._rates import parse_arguments, rate
from skmanifoldcheck import cluster_test, separation_test


def clusters_pvalue(X: np.ndarray) -> float:
    return cluster_test(X).pvalue


def cut_by_k_means(X: np.ndarray) -> float:
    """The least p-value of any pair, with the number of groups drawn from 2 to 8."""
    k = np.random.default_rng(np.frombuffer(X[0].tobytes(), np.uint32)).integers(2, 9)
    return separation_test(X, KMeans(k, n_init=1, random_state=0).fit_predict(X)).pairs.pvalue.min()


def cut_by_leiden(X: np.ndarray) -> float:
    return np.min(separation_test(X, leiden(X)).pairs.pvalue.to_numpy(), initial=1)


def our_count(X: np.ndarray) -> int:
    return cluster_test(X).count


def hdbscan_count(X: np.ndarray) -> int:
    return max(1, hdbscan(X, allow_single_cluster=True).max() + 1)


def over_draws(draw: Draw, method: Callable, run: argparse.Namespace) -> np.ndarray:
    tables = (draw(np.random.default_rng(run.seed + index)) for index in range(run.draws))
    return np.array(Parallel(run.jobs)(delayed(method)(X) for X in tables))


def false_alarms(run: argparse.Namespace) -> Iterator[list[str]]:
    pooled = []
    for name, draw in ONE_PIECE.items():
        tests = clusters_pvalue, cut_by_k_means, cut_by_leiden
        pooled.append([over_draws(draw, test, run) for test in tests])
        peer = over_draws(draw, hdbscan_count, run) > 1
        yield [name, *(rate(pvalues <= 0.05) for pvalues in pooled[-1]), rate(peer)]
    for level in (0.05, 0.01, 0.001):
        below = np.hstack(pooled) <= level
        yield [f"all, at {level}", *(f"{each.sum()} of {len(each):,}" for each in below), ""]


def main() -> None:
    run = parse_arguments(__doc__, draws=40)
    header = ["One piece: false alarms, %", "cluster_test", "k-means cut", "Leiden cut", "HDBSCAN"]
    print_table(header, false_alarms(run))
    print_table(
        ["Clusters: right count, %", "cluster_test", "HDBSCAN"],
        (
            [
                name,
                *(rate(over_draws(draw, count, run) == k) for count in (our_count, hdbscan_count)),
            ]
            for name, (k, draw) in CLUSTERS.items()
        ),
    )
    print_table(
        ["Where it breaks", "Level", "Two found, %"],
        (
            [name, level, rate(over_draws(family(level), our_count, run) == 2)]
            for name, (family, levels) in SWEEPS.items()
            for level in levels
        ),
    )


if __name__ == "__main__":
    main()
