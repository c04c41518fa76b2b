"""The search for holes of one degree, which the tests for loops and for voids share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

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
from skmanifoldcheck.inference._ties import spread_ties
from skmanifoldcheck.inference.holes._sketches import MIN_ROWS, Sketch, sketches, within_reach
from skmanifoldcheck.topology import RipsFiltration

_MAX_ROWS = 6000
_PIECE_NEIGHBORS = 10


@dataclass(frozen=True, eq=False)
class Hole(ABC):
    """A hole in a sketch, and the log likelihood ratio for its being empty."""

    evidence: float
    sketch: Sketch

    @abstractmethod
    def plane(self, rows: Floats) -> Floats:
        """A picture of any rows in which the hole shows."""


Kind = TypeVar("Kind", bound=Hole)


class Diagram(NamedTuple):
    """A sketch with its landmarks' distances and persistent homology."""

    sketch: Sketch
    distances: Floats
    filtration: RipsFiltration


class Search(NamedTuple, Generic[Kind]):
    holes: list[Kind]  # those that are significant, strongest first
    level: float  # the evidence that is significant
    points: Floats  # Euclidean coordinates of every row
    fields: dict[str, Any]  # of the `ShapeTest`


def search(
    X: Table,
    degree: int,
    find: Callable[[Diagram, float], list[Kind]],
    *,
    metric: Metric,
    alpha: float,
    random_state: Seed,
    n_jobs: int | None,
) -> Search[Kind]:
    """Seek holes in every sketch of the table and of its pieces; keep those that show most.

    ``find`` gives a diagram's distinct holes with more than some evidence.
    """
    check_number(alpha, "alpha", low=0, high=1, strict=True)
    X = check_table(X, min_rows=2, accept_sparse=True)
    rng = make_rng(random_state)
    sample = sample_rows(X.shape[0], _MAX_ROWS, rng)
    points = coordinates(X, metric, sample)
    # A row a hundred times too far out, such as a fill value, would own every sum.
    tested = within_reach(_without_ties(points[sample], rng), 100)

    parts = [
        job_map(partial(persistence, degree=degree), sketches(rows, degree + 1), n_jobs)
        for rows in (tested, *_pieces(tested))
    ]
    price = float(np.log(max(sum(_n_places(diagram) for part in parts for diagram in part), 1)))
    judged = [job_map(partial(_judge, find, price), part, n_jobs) for part in parts]
    threshold = float(-np.log(alpha))
    level = price + threshold
    whole, *pieces = (richest(part, level) for part in judged)
    holes = richest([whole, [hole for piece in pieces for hole in piece]], level)
    holes.sort(key=lambda hole: -hole.evidence)

    evidence = [hole.evidence for part in judged for found in part for hole in found]
    statistic = max(evidence, default=price) - price
    fields = {
        "pvalue": float(np.exp(-statistic)),
        "statistic": statistic,
        "threshold": threshold,
        "n_rows_used": len(tested),
        "plane": holes[0].plane(points) if holes else _principal_plane(points, tested),
    }
    return Search(holes, level, points, fields)


def persistence(sketch: Sketch, degree: int) -> Diagram:
    distances = metric_space(sketch.landmarks).pairwise()
    return Diagram(sketch, distances, RipsFiltration(distances, degree))


def richest(judged: Iterable[list[Kind]], level: float) -> list[Kind]:
    """The significant holes of the list that shows most.

    Square roots let two clear holes outweigh one, but not the faint parts of a clear hole.
    """
    significant = ([hole for hole in holes if hole.evidence >= level] for holes in judged)
    return max(
        significant,
        key=lambda holes: sum(np.sqrt(hole.evidence - level) for hole in holes),
        default=[],
    )


def _without_ties(rows: Floats, rng: np.random.Generator) -> Floats:
    """Undo copies and rounding. Even steps stay as they are: blurred, they would hide gaps."""
    distinct = np.unique(rows, axis=0)
    is_rounded = np.unique(distinct).size < 0.6 * distinct.size
    return spread_ties(rows, rng)[0] if is_rounded else distinct


def _pieces(rows: Floats) -> list[Floats]:
    """The large components of the graph of mutual neighbours, if there are several."""
    if len(rows) < 4 * MIN_ROWS:
        return []
    others = metric_space(rows).neighbors(_PIECE_NEIGHBORS).indices
    starts = np.arange(0, others.size + 1, _PIECE_NEIGHBORS)
    graph = sparse.csr_array((np.ones(others.size), others.ravel(), starts), (len(rows),) * 2)
    labels = connected_components(graph * graph.T, directed=False)[1]
    large = np.flatnonzero(np.bincount(labels) >= 2 * MIN_ROWS)
    return [rows[labels == piece] for piece in large] if len(large) > 1 else []


def _n_places(diagram: Diagram) -> float:
    """For Bonferroni's correction: every bar, at each of the rows that a landmark stands for."""
    landmarks, view, _ = diagram.sketch
    return len(diagram.filtration.diagrams[-1]) * len(view.points) / len(landmarks)


def _judge(
    find: Callable[[Diagram, float], list[Kind]], floor: float, diagram: Diagram
) -> list[Kind]:
    holes = find(diagram, floor)
    # A projection may cross itself, and so cut one hole into several.
    return holes if diagram.sketch.view.complete else holes[:1]


def _principal_plane(points: Floats, tested: Floats) -> Floats:
    origin = tested.mean(axis=0)
    axes = np.linalg.svd(tested - origin, full_matrices=False)[2][:2].T
    return np.pad(points @ axes - origin @ axes, [(0, 0), (0, 2 - axes.shape[1])])
