"""Which bars of a diagram are loops: those with a closed rim round a hole that is too empty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances._squared import squared_distances
from skmanifoldcheck.inference.holes._counts import shortfall, typical_count
from skmanifoldcheck.inference.holes._holes import Diagram, Hole
from skmanifoldcheck.inference.holes._rims import OPPOSITE, Phases, closure, has_gap, is_beaded
from skmanifoldcheck.inference.holes._sketches import View, thinning

_MIN_RATIO = 1.5  # of death to birth; a square of a lattice reaches the root of 2
_MAX_FAILURES = 3
_JOINED_COUNT = 5.5  # rows round each row of a random sheet, once the sheet holds together


@dataclass(frozen=True, eq=False)
class Loop(Hole):
    """A loop of a sketch."""

    death: float
    landmark_angles: Floats
    rim: NDArray[np.bool_]  # the landmarks that border the hole
    phases: Phases  # of the rows under test

    @cached_property
    def closing_step(self) -> float:
        return closure(self.sketch.signal, self.phases).step

    def angles(self, rows: Floats) -> Floats:
        """The angle of any rows round the loop."""
        landmarks, view, _ = self.sketch
        blocks = (view.project(rows[b]) for b in row_blocks(len(rows), len(landmarks), 2**17))
        phases = [_phases(block, landmarks, self.landmark_angles, self.death) for block in blocks]
        return np.angle(np.concatenate(phases))

    def plane(self, rows: Floats) -> Floats:
        """Any rows in the plane that the rim spans."""
        rim, angles = self.sketch.landmarks[self.rim], self.landmark_angles[self.rim]
        spans = (rim - rim.mean(axis=0)).T @ np.column_stack([np.cos(angles), np.sin(angles)])
        return self.sketch.view.project(rows) @ np.linalg.svd(spans, full_matrices=False)[0]

    def repeats(self, other: "Loop") -> bool:
        """Whether closed paths of rows cannot go round one of two loops without the other."""
        # Then the sum or the difference of their angles closes far later than either does.
        signal, shortest = self.sketch.signal, np.minimum(np.abs(self.phases), np.abs(other.phases))
        usual = max(self.closing_step, other.closing_step)
        return any(
            closure(signal, shortest * np.sign(self.phases * phases)).step > 1.5 * usual
            for phases in (other.phases, other.phases.conj())
        )


def find_loops(diagram: Diagram, floor: float) -> list[Loop]:
    """Distinct loops with evidence above ``floor``, tried from long to short until a few fail."""
    births, deaths = diagram.filtration.diagrams[1].T
    loops: list[Loop] = []
    for n_tried, bar in enumerate(np.flatnonzero(deaths > _MIN_RATIO * births).tolist()):
        if n_tried - len(loops) == _MAX_FAILURES:
            break
        loop = _candidate(diagram, bar)
        if loop.evidence > floor and _is_closed(loop) and not any(map(loop.repeats, loops)):
            loops.append(loop)
    return loops


def _candidate(diagram: Diagram, bar: int) -> Loop:
    sketch, distances, filtration = diagram
    (birth, death), angles = filtration.diagrams[1][bar], filtration.angles([bar])[:, 0]
    rim = ((np.cos(angles[:, None] - angles) < OPPOSITE) & (distances < 1.3 * death)).any(axis=1)
    phases = _phases(sketch.view.points, sketch.landmarks, angles, death)
    evidence = 0.0
    if rim.sum() >= 3:
        evidence = _emptiness(sketch.view, phases, sketch.landmarks[rim], birth, death)
    return Loop(evidence, sketch, death, angles, rim, phases)


def _is_closed(loop: Loop) -> bool:
    """A view may close a gap that the signal has, or show one that the signal's noise hides."""
    _, view, signal = loop.sketch
    if has_gap(signal, loop.phases) or is_beaded(view, loop.phases):
        return False
    return view is signal or not has_gap(view, loop.phases)


def _phases(points: Floats, landmarks: Floats, angles: Floats, death: float) -> Phases:
    squares = squared_distances(points, landmarks)
    weights = np.exp((squares.min(axis=1, keepdims=True) - squares) / (2 * (death / 3) ** 2))
    return (weights @ np.cos(angles) + 1j * (weights @ np.sin(angles))) / weights.sum(axis=1)


def _emptiness(view: View, phases: Phases, rim: Floats, birth: float, death: float) -> float:
    """The evidence that nothing fills the loop, from how near its opposite sides come.

    A row is exposed at some radius if a row with an opposite angle lies within it. Wherever
    rows fill the loop, however curved they lie, about a ballful of them are exposed.
    """
    from_rim = squared_distances(rim, view.points)
    near = np.flatnonzero(from_rim.min(axis=0) < (1.2 * death) ** 2)
    # A few hundred rows to a ball settle the matter.
    enough = int(len(near) * 400 / (typical_count(from_rim, death) + 1))
    near = near[thinning(len(near), min(enough, 2000))]
    from_rim, squares = from_rim[:, near], squared_distances(view.points[near], view.points[near])
    directions = np.column_stack([np.cos(np.angle(phases[near])), np.sin(np.angle(phases[near]))])
    across = np.where(directions @ directions.T < OPPOSITE, squares, np.inf).min(axis=1)

    # A thin rim is judged against a sheet that is as finely sampled as the rim is.
    sheet_density = max(typical_count(from_rim, birth), _JOINED_COUNT) / birth**2
    best = 0.0
    for radius in death * np.linspace(0.2, 1.2, 14):
        ballful = typical_count(from_rim, radius)
        expected = view.allowance * np.clip(sheet_density * radius**2, ballful, 3 * ballful)
        exposed = np.flatnonzero(across < radius**2)
        found = (squares[np.ix_(exposed, exposed)] < radius**2).sum(axis=1).max(initial=0)
        if found > 2 * expected + 5:
            break
        # One row more makes up for choosing the hole because it is empty.
        best = max(best, float(shortfall(found + 1, expected)))
    # A ball that just reaches across a round hole has three times the hole's area.
    return best / 3
