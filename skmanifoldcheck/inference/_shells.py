"""Which bars of a diagram are voids: those with a closed shell round a hole that is too empty."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances._squared import squared_distances
from skmanifoldcheck.inference._counts import shortfall, typical_count
from skmanifoldcheck.inference._holes import Diagram, Hole

_MIN_RATIO = 4 / 3  # of death to birth; on a coarse sketch, less may be a dent and no void
_OPENING = 8  # the shortfall that marks an opening in a shell


@dataclass(frozen=True, eq=False)
class Void(Hole):
    """A void of a sketch."""

    center: Floats

    def plane(self, rows: Floats) -> Floats:
        """Any rows turned about the centre into the plane of the view's first two axes."""
        offsets = self.sketch.view.project(rows) - self.center
        angles = np.arctan2(offsets[:, 1], offsets[:, 0])
        radii = np.linalg.norm(offsets, axis=1, keepdims=True)
        return radii * np.column_stack([np.cos(angles), np.sin(angles)])


def find_voids(diagram: Diagram, floor: float) -> list[Void]:
    """Distinct voids with evidence above ``floor``."""
    bars = diagram.filtration.diagrams[2]
    voids: list[Void] = []
    for birth, death in bars[bars[:, 1] > _MIN_RATIO * bars[:, 0]]:
        center = _center(diagram, death)
        evidence = _emptiness(diagram, center, death)
        is_new = all(np.linalg.norm(center - void.center) > death / 2 for void in voids)
        if evidence > floor and is_new and not _has_opening(diagram, birth):
            voids.append(Void(evidence, diagram.sketch, center))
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


def _emptiness(diagram: Diagram, center: Floats, death: float) -> float:
    """The evidence that a ball at the centre holds fewer rows than such balls on the shell."""
    landmarks, view, _ = diagram.sketch
    reach = np.linalg.norm(landmarks - center, axis=1)
    shell = landmarks[reach <= max(0.8 * death, np.sort(reach)[5])]
    from_shell, radii = squared_distances(shell, view.points), death * np.linspace(0.2, 0.6, 9)
    expected = [view.allowance * typical_count(from_shell, radius) for radius in radii]
    found = (np.linalg.norm(view.points - center, axis=1)[:, None] < radii).sum(axis=0)
    return float(shortfall(found, expected).max())


def _has_opening(diagram: Diagram, birth: float) -> bool:
    """Whether the edge that closes the shell, or the last edges together, span empty space."""
    (landmarks, view, _), distances, _ = diagram
    radius = 0.3 * birth
    for pairs in (distances == birth, (distances <= birth) & (distances > 0.9 * birth)):
        middles, ends = _midpoints(diagram, pairs), landmarks[pairs.any(axis=1)]
        found = (squared_distances(middles, view.points) < radius**2).sum(axis=1).mean()
        expected = typical_count(squared_distances(ends, view.points), radius)
        # Edges share their ends, so many of them count as no more than three.
        if shortfall(found, expected) * min(len(middles), 3) > _OPENING:
            return True
    return False
