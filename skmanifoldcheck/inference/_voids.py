"""How many voids are real."""

from dataclasses import dataclass

import numpy as np

from skmanifoldcheck._validation import Floats, Seed, Table
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.distances._squared import squared_distances
from skmanifoldcheck.inference._counts import shortfall, typical_count
from skmanifoldcheck.inference._holes import Diagram, Hole, search
from skmanifoldcheck.inference._result import ShapeTest

_NULL = (
    "The rows may be skewed, curved, clustered or looped, but no closed shell of them encloses "
    "a hole with under a third of its density."
)
P = dict(ratio=1.25, proj=.6)
DEBUG = []


@dataclass(frozen=True, eq=False, kw_only=True)
class VoidTest(ShapeTest):
    """The outcome of `void_test`."""

    threshold: float


def void_test(
    X: Table,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> VoidTest:
    """Count the voids."""
    voids, points, outcome = search(
        X, 2, _judge, metric=metric, alpha=alpha, random_state=random_state, n_jobs=n_jobs
    )
    plane = np.resize(points.T, (2, len(points))).T
    return VoidTest(**outcome, null=_NULL, null_statistics=np.empty(0), plane=plane)


@dataclass(frozen=True, eq=False)
class _Void(Hole):
    center: Floats


def _judge(diagram: Diagram, floor: float) -> list[_Void]:
    sketch, distances, filtration = diagram
    landmarks, view, _ = sketch
    bars = filtration.diagrams[2]
    voids = []
    for birth, death in bars[bars[:, 1] > P["ratio"] * bars[:, 0]]:
        center = _center(landmarks, distances, death)
        shell = landmarks[np.linalg.norm(landmarks - center, axis=1) < 0.8 * death]
        if len(shell) < 4:
            continue
        from_shell = squared_distances(shell, view.points)
        from_center = np.linalg.norm(view.points - center, axis=1)
        radii = death * np.linspace(0.2, 0.6, 9)
        expected = np.array([typical_count(from_shell, radius) for radius in radii])
        found = (from_center[:, None] < radii).sum(axis=0)
        evidence = float(shortfall(found, expected * (1 if view.complete else P["proj"])).max())
        opening = _opening(landmarks, distances, birth, view.points)
        DEBUG.append((evidence, f"{view.axes.shape[1]}{'pc'[view.complete]}{len(landmarks)} r{death/birth:.2f} l{evidence-floor:.0f} op{opening:.0f}"))
        if evidence > floor and opening < 6:
            voids.append(_Void(evidence, sketch, center))
    return voids


def _midpoints(landmarks: Floats, pairs: np.ndarray) -> Floats:
    return landmarks[np.argwhere(np.triu(pairs))].mean(axis=1)


def _center(landmarks: Floats, distances: Floats, death: float) -> Floats:
    """Near the edge that fills the void, the midpoint that is farthest from all landmarks."""
    start = _midpoints(landmarks, distances == death)[0]
    near = np.linalg.norm(landmarks - start, axis=1) < 1.2 * death
    landmarks, distances = landmarks[near], distances[np.ix_(near, near)]
    probes = _midpoints(landmarks, (distances >= death) & (distances < 1.4 * death))
    probes = probes[np.linalg.norm(probes - start, axis=1) < 0.5 * death]
    return probes[squared_distances(probes, landmarks).min(axis=1).argmax()]


def _opening(landmarks: Floats, distances: Floats, birth: float, points: Floats) -> float:
    radius, evidence = 0.3 * birth, []
    for pairs in (distances == birth, (distances <= birth) & (distances > 0.9 * birth)):
        middles = _midpoints(landmarks, pairs)
        found = (squared_distances(middles, points) < radius**2).sum(axis=1).mean()
        expected = typical_count(squared_distances(landmarks[pairs.any(axis=1)], points), radius)
        evidence.append(float(shortfall(found, expected)) * min(len(middles), 3))
    return max(evidence)
