"""The cross-section of a loop, in which a tube shows as a ring of all its rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.inference.holes._cycles import Loop, find_loops
from skmanifoldcheck.inference.holes._holes import persistence, richest
from skmanifoldcheck.inference.holes._sketches import MIN_ROWS, grains, views


class _Section(NamedTuple):
    """Turns every row about a loop's axis into one half-plane."""

    origin: Floats
    to_plane: Floats
    center: Floats
    from_plane: Floats

    def __call__(self, points: Floats) -> Floats:
        points = points - self.origin
        in_plane = points @ self.to_plane
        radii = np.linalg.norm(in_plane - self.center, axis=1) * np.linalg.norm(self.from_plane, 2)
        return np.column_stack([radii, points - in_plane @ self.from_plane])


def angles_round_tube(loop: Loop, level: float, rows: Floats) -> list[Floats]:
    """The rows' angles round a second loop that runs across this one, if there is one.

    A thinly sampled torus has chance holes as wide as its tube, and they hide it from a diagram.
    """
    signal, along = loop.sketch.signal, np.angle(loop.phases)
    if signal.points.shape[1] < 3:
        return []
    section = _section(signal.points, along)
    for whitened in views(section(signal.points), 2)[1:2]:
        sketches = grains(replace(whitened, complete=False), signal)
        judged = (find_loops(persistence(sketch, 1), level)[:1] for sketch in sketches)
        for tube in richest(judged, level):
            if not (_follows(np.sign(tube.phases), along) or tube.repeats(loop)):
                return [tube.angles(section(signal.project(rows)))]
    return []


def _section(points: Floats, angles: Floats) -> _Section:
    origin, circle = points.mean(axis=0), np.column_stack([np.cos(angles), np.sin(angles)])
    centered = points - origin
    to_plane = np.linalg.lstsq(centered, circle)[0]
    from_plane = np.linalg.lstsq(centered @ to_plane, centered)[0]
    return _Section(origin, to_plane, -circle.mean(axis=0), from_plane)


def _follows(directions: np.ndarray, angles: Floats) -> bool:
    """Whether the angles foretell the directions, as they do along a twisting curve."""
    stretches = np.array_split(directions[np.argsort(angles)], len(angles) // MIN_ROWS)
    return bool(np.mean([abs(stretch.mean()) for stretch in stretches]) > 0.5)
