"""The search for holes of one degree, which the tests for loops and for voids share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import (
    Floats,
    Seed,
    Table,
    check_number,
    check_table,
    make_rng,
    sample_rows,
)
from skmanifoldcheck.distances import Metric, metric_space
from skmanifoldcheck.inference._coordinates import coordinates
from skmanifoldcheck.inference._sketches import MIN_ROWS, Sketch, sketches
from skmanifoldcheck.inference._ties import spread_ties
from skmanifoldcheck.topology import RipsFiltration

MAX_ROWS = 6000
_PIECE_NEIGHBORS = 8


@dataclass(frozen=True, eq=False)
class Hole:
    """A candidate with a closed rim, and the log likelihood ratio for its being empty."""

    evidence: float
    sketch: Sketch


class Diagram(NamedTuple):
    """A sketch with its landmarks' distances and persistent homology."""

    sketch: Sketch
    distances: Floats
    filtration: RipsFiltration


class Search(NamedTuple):
    holes: list[Any]  # those that are significant, strongest first
    points: Floats  # Euclidean coordinates of every row
    outcome: dict[str, Any]  # the fields that every test of shape reports


# Given a diagram and the evidence below which nothing matters, its distinct holes.
Judge = Callable[[Diagram, float], Sequence[Hole]]


def search(
    X: Table,
    degree: int,
    judge: Judge,
    *,
    metric: Metric,
    alpha: float,
    random_state: Seed,
    n_jobs: int | None,
) -> Search:
    """Judge every sketch of the table and of its pieces, and keep the one that shows most."""
    check_number(alpha, "alpha", low=0, high=1, strict=True)
    X = check_table(X, min_rows=2, accept_sparse=True)
    rng = make_rng(random_state)
    sample = sample_rows(X.shape[0], MAX_ROWS, rng)
    points = coordinates(X, metric, sample)
    tested, _ = spread_ties(points[sample], rng)

    parts = [
        job_map(partial(_diagram, degree=degree), sketches(rows, degree + 1), n_jobs)
        for rows in (tested, *_pieces(tested))
    ]
    # Bonferroni's correction, for every bar that could have been a candidate.
    price = np.log(max(sum(len(d.filtration.diagrams[degree]) for p in parts for d in p), 1))
    judged = [job_map(partial(_apply, judge, price), part, n_jobs) for part in parts]
    threshold = -np.log(alpha)
    whole, *pieces = (_richest(part, price + threshold) for part in judged)
    holes = max(whole, [hole for piece in pieces for hole in piece], key=len)

    evidence = [hole.evidence for part in judged for found in part for hole in found]
    statistic = float(max(evidence, default=price) - price)
    outcome = {
        "count": len(holes),
        "pvalue": float(np.exp(-statistic)),
        "statistic": statistic,
        "threshold": float(threshold),
        "n_rows_used": len(tested),
    }
    return Search(sorted(holes, key=lambda hole: -hole.evidence), points, outcome)


def _pieces(rows: Floats) -> list[Floats]:
    """The components of the neighbour graph, if there are several. They may hide each other."""
    if len(rows) < 2 * MIN_ROWS:
        return []
    others = metric_space(rows).neighbors(_PIECE_NEIGHBORS).indices
    starts = np.arange(0, others.size + 1, _PIECE_NEIGHBORS)
    graph = sparse.csr_array((np.ones(others.size), others.ravel(), starts), (len(rows),) * 2)
    n_pieces, labels = connected_components(graph, directed=False)
    return [rows[labels == piece] for piece in range(n_pieces)] if n_pieces > 1 else []


def _diagram(sketch: Sketch, degree: int) -> Diagram:
    distances = metric_space(sketch.landmarks).pairwise()
    return Diagram(sketch, distances, RipsFiltration(distances, degree))


def _apply(judge: Judge, floor: float, diagram: Diagram) -> Sequence[Hole]:
    return judge(diagram, floor)


def _richest(judged: list[Sequence[Hole]], level: float) -> list[Hole]:
    """The significant holes of the sketch that has most, and among equals the clearest."""
    significant = [[hole for hole in holes if hole.evidence >= level] for holes in judged]
    return max(significant, key=lambda holes: (len(holes), sum(h.evidence for h in holes)), default=[])
