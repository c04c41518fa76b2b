"""What each rule of cluster_test is for: the families and tables that get worse without it."""

import argparse
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

from benchmarks._tables import print_table
from benchmarks.calibration._cluster_families import CLUSTERS, ONE_PIECE
from benchmarks.calibration._rates import parse_arguments
from benchmarks.calibration.clusters_real import agreement, labelled, suite
from skmanifoldcheck import cluster_test
from skmanifoldcheck.inference import _sample
from skmanifoldcheck.inference.clusters import _borders, _geometry, _graph, _search, _valleys

_between, _scores = _borders._Facets._between, _valleys.discriminant_scores


def plane_only(points, first, second, curved):
    return _scores(points, first, second, False)


WITHOUT = {
    "undoing rounding": patch.object(_sample, "unround", lambda X, *_: (X, np.arange(len(X)))),
    "two-humped axes": patch.object(_search, "_by_axes", lambda *_: None),
    "cutting at an axis's own valley": patch.object(
        _graph.CellGraph, "group", lambda graph, rows: rows[:0]
    ),
    "cells within communities": patch.object(_graph, "_louvain", lambda weights: None),
    "convex pieces": patch.object(_graph, "clearance", lambda *_: 0),
    "the median chord": patch.object(_geometry, "CHANCE_CLEARANCE", np.inf),
    "spheres": patch.object(_borders, "discriminant_scores", plane_only),
    "pieces of like size": patch.object(_borders, "LIKE_SIZE", np.inf),
    "the test against all round": patch.object(
        _borders._Facets, "_around", lambda self, a, b, *_: _between(self, a, b, 1)
    ),
    "straightness": patch.object(_borders, "straightness", lambda *_: 1),
    "the length of strands": patch.object(_borders, "unfolded", lambda *_: None),
    "sparing strands that lie side by side": patch.object(
        _borders, "side_by_side", lambda *_: False
    ),
    "breadth": patch.object(_borders, "breadth", lambda *_: np.ones(2)),
    "a stricter ratio if bent": patch.object(_borders, "NEGLIGIBLE", 1.0),
    "the count of places": patch.object(_borders, "_n_places", lambda *_: 1),
}


def scores(run: argparse.Namespace) -> dict[str, float]:
    """Each family's share of right counts, and each real table's adjusted Rand index."""
    found = {}
    for name, (count, draw) in (
        {name: (1, draw) for name, draw in ONE_PIECE.items()} | CLUSTERS
    ).items():
        tables = (draw(np.random.default_rng(run.seed + index)) for index in range(run.draws))
        found[name] = np.mean([cluster_test(X).count == count for X in tables])
    for name, X, y in (*labelled(run.data), *suite(run.data)) if run.data else ():
        found[name] = agreement(y, cluster_test(X).labels)
    return found


def rows(run: argparse.Namespace) -> Iterator[list[object]]:
    whole = scores(run)
    for rule, removal in WITHOUT.items():
        with removal:
            changes = {name: score - whole[name] for name, score in scores(run).items()}
        worse = sorted((name for name in changes if changes[name] < -0.05), key=changes.get)
        yield [
            rule,
            len(worse),
            sum(change > 0.05 for change in changes.values()),
            "; ".join(worse[:4]),
        ]


if __name__ == "__main__":
    print_table(["Without", "Worse", "Better", "Worst"], rows(parse_arguments(__doc__, draws=4)))
