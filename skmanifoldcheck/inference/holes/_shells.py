"""Which bars of a diagram are voids: those with a closed shell round a hole that is too empty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances._squared import squared_distances
from skmanifoldcheck.inference.holes._counts import shortfall, typical_count
from skmanifoldcheck.inference.holes._holes import Diagram, Hole
from skmanifoldcheck.inference.holes._sketches import View

_MIN_RATIO = 4 / 3  # of death to birth; on a coarse sketch, less may be a dent and no void


@dataclass(frozen=True, eq=False)
class Void(Hole):
    """A void of a sketch."""

    center: Floats
    shell: Floats  # the landmarks round the hole

    def plane(self, rows: Floats) -> Floats:
        """Any rows in the widest plane through the centre."""
        return (self.sketch.view.project(rows) - self.center) @ self._axes.T

    def in_slice(self, rows: Floats) -> NDArray[np.bool_]:
        """Which rows lie as near that plane as a quarter of the rows round the void do."""
        tested = self.sketch.view.points
        reach = 1.25 * np.linalg.norm(self.shell - self.center, axis=1).max()
        around = tested[np.linalg.norm(tested - self.center, axis=1) <= reach]
        limit = np.quantile(self._heights(around), 0.25)
        return self._heights(self.sketch.view.project(rows)) <= limit

    @cached_property
    def _axes(self) -> Floats:
        return np.linalg.svd(self.shell - self.center, full_matrices=False)[2][:2]

    def _heights(self, points: Floats) -> Floats:
        offsets = points - self.center
        return np.linalg.norm(offsets - offsets @ self._axes.T @ self._axes, axis=1)


def find_voids(diagram: Diagram, floor: float) -> list[Void]:
    """Distinct voids with evidence above ``floor``."""
    bars = diagram.filtration.diagrams[2]
    voids: list[Void] = []
    for birth, death in bars[bars[:, 1] > _MIN_RATIO * bars[:, 0]]:
        center = _center(diagram, death)
        reach = np.linalg.norm(diagram.sketch.landmarks - center, axis=1)
        shell = diagram.sketch.landmarks[reach <= max(0.8 * death, np.sort(reach)[5])]
        evidence = _emptiness(diagram.sketch.view, center, shell, death)
        is_new = all(np.linalg.norm(center - void.center) > death / 2 for void in voids)
        if evidence > floor and is_new and _opening(diagram, birth) < floor + 3:
            voids.append(Void(evidence, diagram.sketch, center, shell))
    return voids


def _midpoints(diagram: Diagram, pairs: NDArray[np.bool_]) -> Floats:
    return diagram.sketch.landmarks[np.argwhere(np.triu(pairs))].mean(axis=1)


def _center(diagram: Diagram, death: float) -> Floats:
    """Of the chords' midpoints near the edge that fills the void, the one with most room."""
    landmarks, distances = diagram.sketch.landmarks, diagram.distances
    probes = _midpoints(diagram, (distances >= death) & (distances < 1.4 * death))
    edge = _midpoints(diagram, distances == death)[0]
    probes = probes[np.linalg.norm(probes - edge, axis=1) < death / 2]
    return probes[squared_distances(probes, landmarks).min(axis=1).argmax()]


def _emptiness(view: View, center: Floats, shell: Floats, death: float) -> float:
    """The evidence that a ball at the centre holds fewer rows than such balls on the shell."""
    from_shell, radii = squared_distances(shell, view.points), death * np.linspace(0.2, 0.6, 9)
    expected = [view.allowance * typical_count(from_shell, radius) for radius in radii]
    found = (np.linalg.norm(view.points - center, axis=1)[:, None] < radii).sum(axis=0)
    return float(shortfall(found, expected).max())


def _opening(diagram: Diagram, birth: float) -> float:
    """The evidence that the edge that closes the shell, or the last few, span empty space."""
    (landmarks, view, _), distances, _ = diagram
    radius, evidence = 0.3 * birth, []
    for pairs in (distances == birth, (distances <= birth) & (distances > 0.9 * birth)):
        middles, ends = _midpoints(diagram, pairs), landmarks[pairs.any(axis=1)]
        found = (squared_distances(middles, view.points) < radius**2).sum(axis=1).mean()
        expected = typical_count(squared_distances(ends, view.points), radius)
        # Edges share their ends, so many of them count as no more than three.
        evidence.append(float(shortfall(found, expected)) * min(len(middles), 3))
    return max(evidence)
