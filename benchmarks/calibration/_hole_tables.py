"""The tables that the calibrations of loops and of voids print."""

import argparse
from collections.abc import Callable, Sequence
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed
from sklearn.preprocessing import scale

from benchmarks._real import real_tables
from benchmarks._tables import print_table
from benchmarks.calibration._hole_families import SHAPES, Family
from benchmarks.calibration._rates import rate
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.inference._sample import prepare
from skmanifoldcheck.inference.holes import find_loops, find_voids
from skmanifoldcheck.inference.holes._search import Search
from skmanifoldcheck.topology import rips_diagrams

Rivals = dict[str, Callable[[np.ndarray], int]]
LEVELS = (0.05, 0.01, 0.001)


def outcome(X: np.ndarray, degree: int, seed: int = 0) -> tuple[int, float]:
    """The count and the p-value. Neither depends on the resamples, which are skipped."""
    with patch.object(Search, "_stability", return_value=np.nan):
        result = (find_loops, find_voids)[degree - 1](prepare(X, seed=seed))
    return result.count, result.pvalue


def universal_null(X: np.ndarray, degree: int = 1, max_rows: int = 800) -> int:
    """Bobrowski and Skraba's law for log log(death / birth), with Bonferroni over bars."""
    bars = rips_diagrams(metric_space(X[:max_rows]).pairwise(), degree)[degree]
    if len(bars) == 0:
        return 0
    logs = np.log(np.log(bars[:, 1] / bars[:, 0]))
    pvalues = np.exp(-np.exp(logs - logs.mean() - np.euler_gamma))
    return int(np.sum(pvalues < 0.05 / len(bars)))


def calibrate(
    degree: int,
    families: Sequence[Family],
    noisy: Sequence[Family],
    rivals: Rivals,
    args: argparse.Namespace,
) -> None:
    null_pvalues: list[float] = []

    def row(family: Family) -> list[object]:
        tables = (family.draw(args.seed, draw) for draw in range(args.draws))
        outcomes = Parallel(args.jobs)(delayed(outcome)(X, degree) for X in tables)
        (counts, pvalues), truth = np.transpose(outcomes), family.truth(degree)
        null_pvalues.extend(pvalues[: 0 if truth else None])
        return [family, truth, rate(counts != truth)]

    print(f"Wrong counts in percent of {args.draws} draws; with a truth of 0, false alarms.\n")
    print_table(["family", "truth", "wrong"], map(row, [*families, *noisy]))
    below = [sum(p < level for p in null_pvalues) for level in LEVELS]
    print_table(
        ["draws without", *(f"p < {level}" for level in LEVELS)], [[len(null_pvalues), *below]]
    )

    print("Wrong counts of other methods, on one draw of each shape of make_shape.\n")
    shapes = [(family.draw(args.seed), family.truth(degree)) for family in SHAPES]
    errors = [rate([rival(X) != truth for X, truth in shapes]) for rival in rivals.values()]
    print_table(list(rivals), [errors])
    if args.data:
        rng, real = np.random.default_rng(args.seed), real_tables(args.data)
        rows = (_real_row(table.name, table.X, table[2 + degree], degree, rng) for table in real)
        print_table(["table", "known", "raw", "standardised", "right on a third of the rows"], rows)


def _real_row(
    name: str, X: np.ndarray, truth: int, degree: int, rng: np.random.Generator
) -> list[object]:
    forms = X, scale(X)
    thirds = [rng.permutation(form)[: len(X) // 3] for form in forms * 3 if len(X) > 300]
    right = sum(outcome(third, degree)[0] == truth for third in thirds)
    counts = (outcome(form, degree)[0] for form in forms)
    return [name, truth, *counts, f"{right} of {len(thirds)}" if thirds else ""]
