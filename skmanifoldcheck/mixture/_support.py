"""Each column's range, the mass on its edges, and the way to the unit interval and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr

from skmanifoldcheck._validation import Floats

_ROUND_OFF = 1e-12  # a value this share of the range outside it lies on the edge


@dataclass(frozen=True)
class Support:
    """Every array has a row for the lower and for the upper edge, and a column per feature."""

    edges: Floats
    learned: bool
    outermost: Floats  # the training values nearest to the edges, on the unit interval
    mass: Floats

    @classmethod
    def of(
        cls, X: Floats, weights: Floats, support: Any, *, keep_mass: bool
    ) -> tuple["Support", Floats]:
        """The support of the training rows, and those rows as EM is to see them."""
        X = np.asfortranarray(X)  # all that follows goes column by column
        learned = isinstance(support, str) and support == "data"
        counted = slice(None) if weights.all() else weights > 0
        span = np.array([X[counted].min(axis=0), X[counted].max(axis=0)])
        edges = span if learned else _given_edges(support, X.shape[1])
        constant = (span[0] == span[1]) & (learned | (span[0] > edges[0]) & (span[1] < edges[1]))
        if constant.any():
            raise ValueError(
                f"All values in column {constant.argmax()} of X are equal, so they have no "
                "density to fit; leave that column out."
            )
        unit = _to_unit(X, edges, learned)
        mass = _edge_mass(unit[counted], weights[counted], learned) * keep_mass
        found = cls(edges, learned, _outermost(unit[counted]), mass)
        return found, found.moved_inside(unit, keep_mass=True)

    @property
    def width(self) -> Floats:
        return self.edges[1] - self.edges[0]

    @property
    def inner_mass(self) -> Floats:
        return np.maximum(1 - self.mass.sum(axis=0), np.finfo(float).eps)

    @property
    def n_parameters(self) -> int:
        return int(np.count_nonzero(self.mass)) + self.learned * self.edges.size

    @property
    def mean_log_factor(self) -> float:
        """The mean of `log_factor` over the training rows."""
        return float(self.inner_mass @ self._log_inner - entr(self.mass).sum())

    @property
    def _log_inner(self) -> Floats:
        return np.log(self.inner_mass) - np.log(self.width)

    def to_unit(self, X: Floats) -> Floats:
        return _to_unit(X, self.edges, self.learned)

    def from_unit(self, unit: Floats) -> Floats:
        return np.where(unit == 1, self.edges[1], self.edges[0] + unit * self.width)

    def moved_inside(self, unit: Floats, *, keep_mass: bool) -> Floats:
        """Replace a value on an edge by the nearest training value, unless it is mass to keep."""
        low, high = np.where(keep_mass & (self.mass > 0), [[0], [1]], self.outermost)
        return _on_edges(unit, low, high, unit)

    def log_factor(self, unit: Floats) -> Floats:
        """What the edges' mass and the data's units add to each row's log density."""
        low, high = np.log(np.where(self.mass > 0, self.mass, 1))
        return _on_edges(unit, low, high, self._log_inner).sum(axis=1)


def _given_edges(support: Any, n_columns: int) -> Floats:
    message = (
        'support must be "data" or (low, high) with low below high, each a finite number or one '
        f"number for each of the {n_columns} columns; got {support!r}."
    )
    try:
        low, high = (np.broadcast_to(np.asarray(edge, float), n_columns) for edge in support)
    except (TypeError, ValueError):
        raise ValueError(message) from None
    if isinstance(support, str) or not (np.isfinite(high - low) & (low < high)).all():
        raise ValueError(message)
    return np.array([low, high])


def _to_unit(X: Floats, edges: Floats, learned: bool) -> Floats:
    unit = (X - edges[0]) / (edges[1] - edges[0])
    if not learned and (unit.min() < -_ROUND_OFF or unit.max() > 1 + _ROUND_OFF):
        row, column = np.argwhere((unit < -_ROUND_OFF) | (unit > 1 + _ROUND_OFF))[0]
        raise ValueError(
            f"X holds {X[row, column]} in row {row}, column {column}, outside the support "
            f"({edges[0, column]:g}, {edges[1, column]:g}); pass support=(low, high) with the "
            'range that the values can take, or support="data".'
        )
    return np.clip(unit, 0, 1, out=unit)


def _on_edges(unit: Floats, low: Floats, high: Floats, inner: Floats) -> Floats:
    """For each cell, its column's ``low`` or ``high`` on that edge, and ``inner`` off the edges."""
    chosen = np.where(unit == 0, low, inner)
    np.copyto(chosen, high, where=unit == 1)
    return chosen


def _edge_mass(unit: Floats, weights: Floats, learned: bool) -> Floats:
    rows = np.flatnonzero(((unit == 0) | (unit == 1)).any(axis=1))
    on_edge = np.array([unit[rows] == 0, unit[rows] == 1])
    mass = weights[rows] @ on_edge / weights.sum()
    if learned:  # every column has a least and a greatest value: only a pile of them is mass
        mass *= np.maximum(weights[rows], 1) @ on_edge > 1
    return mass


def _outermost(unit: Floats) -> Floats:
    inside = (unit > 0) & (unit < 1)
    if not inside.any():
        raise ValueError("All values of X lie on the edges of the support: no shape to fit.")
    lowest = unit.min(axis=0, where=inside, initial=1)
    highest = unit.max(axis=0, where=inside, initial=0)
    return np.where(inside.any(axis=0), [lowest, highest], 0.5)
