"""What each rule of cluster_test is for: the families and tables that get worse without it."""

import argparse
from collections.abc import Iterator
from functools import cache
from unittest.mock import patch

import numpy as np

from benchmarks._tables import print_table
from benchmarks.calibration._cluster_families import CLUSTERS, ONE_PIECE, SWEEPS
from benchmarks.calibration._rates import parse_arguments
from skmanifoldcheck import cluster_test
from skmanifoldcheck.inference import _sample
from skmanifoldcheck.inference.clusters import _borders, _geometry, _graph, _search, _valleys

FAMILIES = (
    {name: (1, draw) for name, draw in ONE_PIECE.items()}
    | CLUSTERS
    | {
        f"{name.split(',')[0]} at {level}": (2, family(level))
        for name, (family, levels) in SWEEPS.items()
        for level in levels
    }
)
_scores, _test = _valleys.discriminant_scores, _borders.BorderTest


def plane_only(points, first, second, curved):
    return _scores(points, first, second, False)


# Each rule's removal, and the families that it is meant for.
WITHOUT = {
    "undoing rounding": (
        patch.object(_sample, "unround", lambda X, *_: (X, np.arange(len(X)))),
        ["log counts", "survey"],
    ),
    "two-humped axes": (
        patch.object(_search, "_by_axes", lambda *_: None),
        ["little variance", "one column of 20, standardised", "two shapes at every size"],
    ),
    "weighting edges by length": (
        patch.object(_graph, "_affinities", lambda neighbors: 1),
        ["concentric rings, 100 rows", "two spirals at 0.08"],
    ),
    "convex pieces": (
        patch.object(_graph, "clearance", lambda *_: 0),
        ["helix", "bent line", "moons at 0.1"],
    ),
    "the median chord": (
        patch.object(_geometry, "CHANCE_CLEARANCE", np.inf),
        ["even steps round a curve", "bent 4-cube"],
    ),
    "spheres": (
        patch.object(_borders, "discriminant_scores", plane_only),
        ["concentric shells", "concentric rings at 0.08"],
    ),
    "measuring them in volume": (
        patch.object(_valleys, "_volumes", lambda heights, *_: heights),
        ["in a box of outliers", "heavy tailed"],
    ),
    "a try with smaller pieces": (
        patch.object(_borders, "STEP", 1),
        ["moons at 0.1", "two spirals at 0.08"],
    ),
    "the test against all round": (
        patch.object(
            _test, "_around", lambda self, a, b, _, trial: self._between(a, b, trial, n_places=1)
        ),
        ["hypercube", "bent 4-cube"],
    ),
    "the length of strands": (
        patch.object(_borders, "unfolded", lambda *_: None),
        ["hairpin", "gradient in counts, 60 x 10", "gradient in counts, 150 x 10"],
    ),
    "breadth": (
        patch.object(_borders, "breadth", lambda *_: 1),
        ["thick ring", "cornered ring", "bent 4-cube"],
    ),
    "a stricter ratio if bent": (
        patch.object(_borders, "NEGLIGIBLE", 1.0),
        ["thick ring", "gradient in counts, 150 x 10", "bent 4-cube"],
    ),
    "the count of places": (
        patch.object(_borders, "_n_places", lambda *_: 1),
        ["helix", "spiral", "zigzag"],
    ),
}


def rows(run: argparse.Namespace) -> Iterator[list[object]]:
    def n_wrong(name: str) -> int:
        count, draw = FAMILIES[name]
        tables = (draw(np.random.default_rng(run.seed + index)) for index in range(run.draws))
        return sum(cluster_test(X).count != count for X in tables)

    with_all = cache(n_wrong)
    for rule, (removal, names) in WITHOUT.items():
        with removal:
            without = [n_wrong(name) for name in names]
        changes = (
            f"{name}: {with_all(name)} to {n}" for name, n in zip(names, without, strict=True)
        )
        yield [rule, "; ".join(changes)]


if __name__ == "__main__":
    print_table(["Without", "Wrong counts"], rows(parse_arguments(__doc__, draws=20)))
