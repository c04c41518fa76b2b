"""How many loops are real."""

from dataclasses import dataclass, field

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Seed, Table
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.distances._squared import squared_distances
from skmanifoldcheck.inference._counts import shortfall, typical_count
from skmanifoldcheck.inference._holes import Diagram, Hole, search
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference._rims import OPPOSITE, has_gap, is_beaded
from skmanifoldcheck.inference._sketches import thinning

_NULL = (
    "The rows may be skewed, curved or clustered, but no closed rim of them goes round a hole "
    "with under a third of its density."
)
_MIN_RATIO = 1.4
_MAX_FAILURES = 3
P = dict(loc=1, proj=.6, h=4.5)


@dataclass(frozen=True, eq=False, kw_only=True)
class LoopTest(ShapeTest):
    """The outcome of `loop_test`."""

    threshold: float
    angles: Floats = field(repr=False)


def loop_test(
    X: Table,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> LoopTest:
    """Count the loops."""
    loops, points, outcome = search(
        X, 1, _judge, metric=metric, alpha=alpha, random_state=random_state, n_jobs=n_jobs
    )
    angles = np.empty((len(points), len(loops)))
    for block in row_blocks(len(points), 500):
        for column, loop in enumerate(loops):
            angles[block, column] = np.angle(loop.phases(loop.sketch.view.project(points[block])))
    plane = loops[0].plane(points) if loops else np.resize(points.T, (2, len(points))).T
    return LoopTest(**outcome, null=_NULL, null_statistics=np.empty(0), plane=plane, angles=angles)


@dataclass(frozen=True, eq=False)
class _Loop(Hole):
    death: float
    angles: Floats  # of the landmarks
    rim: np.ndarray  # which landmarks border the hole

    def phases(self, points: Floats) -> np.ndarray:
        return _phases(points, self.sketch.landmarks, self.angles, self.death)

    def repeats(self, other: "_Loop") -> bool:
        """Whether the other loop's angle goes round this one's rim in step with its own."""
        shifts = (self.angles + sign * other.angles for sign in (1, -1))
        return any(abs(np.exp(1j * shift[self.rim]).mean()) > 0.6 for shift in shifts)

    def plane(self, points: Floats) -> Floats:
        """The plane of the view in which the rim opens widest."""
        rim, angles = self.sketch.landmarks[self.rim], self.angles[self.rim]
        spans = (rim - rim.mean(axis=0)).T @ np.column_stack([np.cos(angles), np.sin(angles)])
        return self.sketch.view.project(points) @ np.linalg.svd(spans, full_matrices=False)[0]


def _judge(diagram: Diagram, floor: float) -> list[_Loop]:
    """Try the bars from long to short, until a few have failed."""
    bars = diagram.filtration.diagrams[1]
    loops: list[_Loop] = []
    for tried, bar in enumerate(np.flatnonzero(bars[:, 1] > _MIN_RATIO * bars[:, 0])):
        if tried - len(loops) == _MAX_FAILURES:
            break
        loop = _loop(diagram, bar, floor)
        if loop and not any(map(loop.repeats, loops)):
            loops.append(loop)
    return loops


def _loop(diagram: Diagram, bar: int, floor: float) -> _Loop | None:
    sketch, distances, filtration = diagram
    landmarks, view, signal = sketch
    death, angles = filtration.diagrams[1][bar, 1], filtration.angles([bar])[:, 0]
    facing = (np.cos(angles[:, None] - angles) < OPPOSITE) & (distances < 1.3 * death)
    rim = facing.any(axis=1)
    if rim.sum() < 3:
        return None
    phases = _phases(view.points, landmarks, angles, death)
    row_angles, on_rim = np.angle(phases), np.abs(phases) > 0.5
    evidence = _emptiness(view.points, row_angles, landmarks[rim], death, view.complete)
    if evidence <= floor or is_beaded(row_angles[on_rim]):
        return None
    if any(has_gap(space, row_angles, on_rim) for space in dict.fromkeys([view, signal])):
        return None
    return _Loop(evidence, sketch, death, angles, rim)


def _phases(points: Floats, landmarks: Floats, angles: Floats, death: float) -> np.ndarray:
    """The mean of the nearby landmarks' angles, as a complex number that is short in the hole."""
    squares = squared_distances(points, landmarks)
    weights = np.exp((squares.min(axis=1, keepdims=True) - squares) * (P["h"] / death**2))
    return (weights @ np.cos(angles) + 1j * (weights @ np.sin(angles))) / weights.sum(axis=1)


def _emptiness(points: Floats, angles: Floats, rim: Floats, death: float, complete: bool) -> float:
    from_rim = squared_distances(rim, points)
    near = np.flatnonzero(from_rim.min(axis=0) < (1.2 * death) ** 2)
    near = near[thinning(len(near), 1000)]
    from_rim, squares = from_rim[:, near], squared_distances(points[near], points[near])
    directions = np.column_stack([np.cos(angles[near]), np.sin(angles[near])])
    across = np.where(directions @ directions.T < OPPOSITE, squares, np.inf).min(axis=1)
    best = 0.0
    for radius in death * np.linspace(0.2, 1.2, 14):
        expected = typical_count(from_rim, radius) * (1 if complete else P["proj"])
        exposed = np.flatnonzero(across < radius**2)
        found = (squares[np.ix_(exposed, exposed)] < (P["loc"]*radius)**2).sum(axis=1).max(initial=0)
        if found > 2 * expected + 5:
            break
        best = max(best, float(shortfall(found, expected)) / 3)
    return best
