"""Euclidean coordinates for rows that have only distances."""

import numpy as np

from skmanifoldcheck._validation import Floats

_FAR = 1e3  # in diameters of the landmarks


class ClassicalScaling:
    """Places landmarks by their distances, and then any row by its distances to them."""

    def __init__(self, distances: Floats, max_axes: int | None = None) -> None:
        self._unit = distances.max() or 1.0
        squares = (distances / self._unit) ** 2
        self._means = squares.mean(axis=0)
        gram = (self._means + self._means[:, None] - squares - self._means.mean()) / 2
        values, vectors = np.linalg.eigh(gram)
        # Axes no larger than the most negative one only say that the metric is not Euclidean.
        floor = min(max(-values[0], 1e-12 * values[-1]), values[-1])
        kept = np.flatnonzero(values >= floor)[::-1][:max_axes]
        self._axes = vectors[:, kept] / np.sqrt(values[kept].clip(1e-300)) / 2
        self.n_axes = len(kept)

    def place(self, distances: Floats) -> Floats:
        """Coordinates from each row's distances to the landmarks."""
        with np.errstate(over="ignore"):
            distances = np.minimum(distances / self._unit, 1e50)
        placed = (self._means - distances**2) @ self._axes
        # A row at one vast distance from every landmark has no direction, but it is far away.
        gaps = distances.min(axis=1)
        placed[gaps > _FAR] = gaps[gaps > _FAR, None] / np.sqrt(self.n_axes)
        return placed
