"""Holes that persistent homology proposes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference.holes._landmarks import Landmarks
from skmanifoldcheck.topology import RipsFiltration

OPPOSITE = -0.5  # the cosine of a third of a turn: any filling brings such directions together
# The least ratio of death to birth. A lattice's squares reach 1.41, and voids are shorter lived.
MIN_PERSISTENCE = {1: 3 / 2, 2: 4 / 3}
RIM_REACH = 1.3  # a rim takes in the landmarks up to this factor beyond those that pinch the hole


@dataclass(frozen=True, eq=False)
class Candidate:
    """A bar of the landmarks' diagram, with its place in their view."""

    landmarks: Landmarks
    birth: float
    death: float
    n_bars: int  # in its diagram
    center: Floats
    rim: Indices  # the landmarks round the hole
    bearings: Floats  # for each landmark, a point on the unit circle or sphere round the hole

    @property
    def degree(self) -> int:
        return self.bearings.shape[1] - 1

    @cached_property
    def squares(self) -> Floats:
        """The squared distance from the centre to each row under test."""
        return squared_distances(self.center[None], self.landmarks.view.points)[0]

    @cached_property
    def directions(self) -> Floats:
        """The bearing of each row under test."""
        return _unit(self.resultants)

    @cached_property
    def resultants(self) -> Floats:
        """Their mean bearings, which are short where all bearings meet."""
        return self.resultants_of(self.landmarks.view.points)

    def directions_of(self, points: Floats) -> Floats:
        return _unit(self.resultants_of(points))

    def resultants_of(self, points: Floats) -> Floats:
        """For points in the view, the mean bearing of the landmarks near each."""
        centers, means = self.landmarks.centers, []
        for block in row_blocks(len(points), len(centers)):
            # The kernel fades out, at three standard deviations, before it spans the hole.
            squares = squared_distances(points[block], centers) / (self.death / 3) ** 2
            weights = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2)
            means.append(weights @ self.bearings / weights.sum(axis=1, keepdims=True))
        return np.vstack(means)

    def plane(self, points: Floats) -> tuple[Floats, Floats]:
        """Points of the view in the plane that the rim spans, and their heights above it."""
        spans = (self.landmarks.centers[self.rim] - self.center).T @ self.bearings[self.rim, :2]
        axes, offsets = np.linalg.svd(spans, full_matrices=False)[0], points - self.center
        return offsets @ axes, np.linalg.norm(offsets - offsets @ axes @ axes.T, axis=1)


def propose(landmarks: Landmarks, degree: int) -> list[Candidate]:
    """The long bars of one degree: 1 for loops, 2 for voids."""
    if not landmarks.shows(degree):
        return []
    filtration = RipsFiltration(landmarks.distances, degree, check_input=False)
    bars, candidates = filtration.diagrams[degree], []
    for bar in np.flatnonzero(bars[:, 1] > MIN_PERSISTENCE[degree] * bars[:, 0]).tolist():
        birth, death = bars[bar]
        if degree == 2:
            place = _place_void(landmarks, death)
        else:
            place = _place_loop(landmarks, death, filtration.angles([bar])[:, 0])
        if len(place[1]):
            candidates.append(Candidate(landmarks, birth, death, len(bars), *place))
    return candidates


def widest_gap(directions: Floats) -> float:
    """The widest angle between neighbouring directions in a plane."""
    angles = np.sort(np.arctan2(directions[:, 1], directions[:, 0]))
    return float(np.diff(angles, append=angles[0] + 2 * np.pi).max())


def emptiest(landmarks: Landmarks, simplices: Indices) -> Indices:
    """The edge or triangle whose middle is farthest from all landmarks."""
    middles = landmarks.centers[simplices].mean(axis=1)
    return simplices[squared_distances(middles, landmarks.centers).min(axis=1).argmax()]


def edges_between(landmarks: Landmarks, shortest: float, longest: float) -> Indices:
    distances = landmarks.distances
    return np.argwhere(np.triu((shortest <= distances) & (distances <= longest)))


def _place_loop(
    landmarks: Landmarks, death: float, angles: Floats
) -> tuple[Floats, Indices, Floats]:
    """The centre is the mean of the rim, with equal weight for all its sectors."""
    bearings = np.column_stack([np.cos(angles), np.sin(angles)])
    faces = bearings @ bearings.T < OPPOSITE
    rim = np.flatnonzero((faces & (landmarks.distances < RIM_REACH * death)).any(axis=1))
    weights = 1 / np.count_nonzero(bearings[rim] @ bearings[rim].T > -OPPOSITE, axis=1)
    return (weights / weights.sum()) @ landmarks.centers[rim], rim, bearings


def _place_void(landmarks: Landmarks, death: float) -> tuple[Floats, Indices, Floats]:
    """The centre is the emptiest middle of a chord near the edge that fills the void."""
    centers, chords = landmarks.centers, edges_between(landmarks, death, RIM_REACH * death)
    filling = centers[edges_between(landmarks, death, death)[0]].mean(axis=0)
    is_near = np.linalg.norm(centers[chords].mean(axis=1) - filling, axis=1) < death / 2
    center = centers[emptiest(landmarks, chords[is_near])].mean(axis=0)
    reach = np.linalg.norm(centers - center, axis=1)
    # A sphere's void is filled by a tetrahedron, and takes an octahedron's six corners to enclose.
    rim = np.flatnonzero(reach <= max(RIM_REACH * death * np.sqrt(3 / 8), np.sort(reach)[5]))
    axes = np.linalg.svd(centers[rim] - center, full_matrices=False)[2][:3]
    return center, rim, _unit((centers - center) @ axes.T)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(np.finfo(float).tiny)
