"""False alarms and power of loop_test, beside the paper's rule and the universal null.

python -m benchmarks.calibration.loops [--draws N] [--seed S] [--jobs J] [--data FOLDER]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from sklearn.preprocessing import scale

from benchmarks._real import real_tables
from benchmarks._tables import print_table
from benchmarks.calibration._rates import parse_arguments, rate
from skmanifoldcheck.datasets import SHAPE_NAMES, Shape, make_shape
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.inference import loop_test
from skmanifoldcheck.topology import rips_diagrams

Methods = dict[str, Callable[[np.ndarray], int]]


class Case(NamedTuple):
    """A family. Each draw picks its own number of rows, and may lie among more columns."""

    name: str
    options: dict[str, Any] | None = None
    rows: tuple[int, int] = (350, 750)
    copies: int = 1

    def draw(self, seed: Sequence[int]) -> tuple[np.ndarray, Shape]:
        rng = np.random.default_rng(seed)
        options = dict(self.options or {})
        width = make_shape(self.name, 2).X.shape[1]
        options.setdefault("n_features", width + int(rng.choice([0, 0, 1, 3, 8])))
        shape = make_shape(self.name, int(rng.integers(*self.rows)), random_state=rng, **options)
        return np.repeat(shape.X, self.copies, axis=0), shape

    def __str__(self) -> str:
        notes = [f"{name} {value}" for name, value in (self.options or {}).items()]
        notes += [f"each row {self.copies} times"] * (self.copies > 1)
        return ", ".join([self.name, *notes, "{}-{} rows".format(*self.rows)])


CASES = [
    *map(Case, SHAPE_NAMES),
    *(Case(name, rows=(36, 90)) for name in ("flat_gaussian", "disc", "cube", "arc", "ring")),
    Case("disc", {"rounding": 0.25, "n_features": 2}),
    Case("disc", {"unevenness": 10}),
    Case("square", rows=(100, 200), copies=3),
    Case("square", rows=(2000, 4000)),
    Case("gaussian", {"n_features": 60, "noise": 0.3}),
    Case("helix", {"outliers": 0.02}),
    Case("ring", {"noise": 0.3}),
    Case("ring", {"rounding": 0.2}),
    Case("ring", {"outliers": 0.4}),
    Case("ring", {"n_features": 150, "noise": 0.25}),
    Case("torus", {"noise": 0.19}, rows=(500, 900)),
    Case("flat_torus", {"noise": 0.19}, rows=(500, 900)),
]


def papers_rule(X: np.ndarray) -> int:
    """Long cosine bars of the standardised table. The paper accepts 0.64 and doubts 0.32."""
    bars = rips_diagrams(metric_space(scale(X[:800]), "cosine").pairwise())[1]
    return int(np.sum(bars[:, 1] - bars[:, 0] > 0.5))


def universal_null(X: np.ndarray, degree: int = 1, max_rows: int = 800) -> int:
    """Bobrowski and Skraba's law for log log(death / birth), with Bonferroni over bars."""
    bars = rips_diagrams(metric_space(X[:max_rows]).pairwise(), degree)[degree]
    if len(bars) == 0:
        return 0
    logs = np.log(np.log(bars[:, 1] / bars[:, 0]))
    pvalues = np.exp(-np.exp(logs - logs.mean() - np.euler_gamma))
    return int(np.sum(pvalues < 0.05 / len(bars)))


def our_count(X: np.ndarray) -> int:
    return loop_test(X).count


def _errors(case: Case, seed: Sequence[int], methods: Methods, truth: str) -> list[bool]:
    X, shape = case.draw(seed)
    return [method(X) != getattr(shape, truth) for method in methods.values()]


def _draw_errors(case: Case, methods: Methods, truth: str, args: argparse.Namespace) -> np.ndarray:
    """Which draws (rows) each method (columns) gets wrong."""
    seeds = ([args.seed, draw, *str(case).encode()] for draw in range(args.draws))
    jobs = (delayed(_errors)(case, seed, methods, truth) for seed in seeds)
    return np.array(Parallel(args.jobs)(jobs))


def print_families(
    cases: Sequence[Case], methods: Methods, truth: str, args: argparse.Namespace
) -> None:
    def rows() -> Iterator[list[object]]:
        errors = []
        for case in cases:
            errors.append(_draw_errors(case, methods, truth, args))
            yield [case, getattr(make_shape(case.name, 2), truth), *map(rate, errors[-1].T)]
        yield ["all", "", *map(rate, np.vstack(errors).T)]

    print(f"Wrong counts in percent of {args.draws} draws; with a truth of 0, false alarms.\n")
    print_table(["family", "truth", *methods], rows())


def print_breaking_points(
    names: Sequence[str],
    noises: Sequence[float],
    method: Callable[[np.ndarray], int],
    truth: str,
    args: argparse.Namespace,
) -> None:
    def right(name: str, noise: float) -> str:
        case = Case(name, {"noise": noise}, rows=(500, 700))
        return rate(~_draw_errors(case, {"": method}, truth, args)[:, 0])

    print("Right counts in percent on 500-700 rows, by noise as a share of the radius.\n")
    rows = ([name, *(right(name, noise) for noise in noises)] for name in names)
    print_table(["family", *map(str, noises)], rows)


def print_real_tables(folder: Path, method: Callable[[np.ndarray], int], truth: str) -> None:
    rows = (
        [table.name, getattr(table, truth), method(table.X), method(scale(table.X))]
        for table in real_tables(folder)
    )
    print_table(["table", "known", "raw", "standardised"], rows)


def main() -> None:
    args = parse_arguments(__doc__, draws=40)
    methods = {"loop_test": our_count, "paper": papers_rule, "universal null": universal_null}
    print_families(CASES, methods, "n_loops", args)
    noises = (0.2, 0.25, 0.3, 0.35, 0.4)
    print_breaking_points(("ring", "torus", "flat_torus"), noises, our_count, "n_loops", args)
    if args.data:
        print_real_tables(args.data, our_count, "n_loops")


if __name__ == "__main__":
    main()
