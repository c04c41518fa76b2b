"""Each column's range, and the way to the unit interval and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from skmanifoldcheck._rows import refuse_absurd_cell
from skmanifoldcheck._validation import Floats

_ROUND_OFF = 1e-6  # a value this share of the range outside it lies on the edge


@dataclass(frozen=True)
class Support:
    """The lower and the upper edge of each column."""

    edges: Floats
    learned: bool
    spanned: bool  # the training values reach every edge, as they do after min-max scaling

    @classmethod
    def of(cls, X: Floats, weights: Floats, support: Any) -> tuple["Support", Floats]:
        """The support of the training rows, and those rows on the unit interval."""
        X = np.asfortranarray(X)  # all that follows goes column by column
        learned = isinstance(support, str) and support == "data"
        counted = X if weights.all() else X[weights > 0]
        span = np.array([counted.min(axis=0), counted.max(axis=0)])
        edges = span if learned else _given_edges(support, X.shape[1])
        constant = (span[0] == span[1]) & (learned | (span[0] > edges[0]) & (span[1] < edges[1]))
        if constant.any():
            raise ValueError(
                f"All values in column {constant.argmax()} of X are equal, so they have no "
                "density to fit; leave that column out."
            )
        if learned:
            refuse_absurd_cell(X, rows=np.flatnonzero(weights), by_column=True)
        unit = cls(edges, learned, spanned=False).to_unit(X)
        reached = np.abs(span - edges) <= _ROUND_OFF * (edges[1] - edges[0])
        return cls(edges, learned, bool(reached[:, span[0] < span[1]].all())), unit

    @property
    def width(self) -> Floats:
        return self.edges[1] - self.edges[0]

    def to_unit(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            unit = (X - self.edges[0]) / self.width
        if not self.learned and (unit.min() < -_ROUND_OFF or unit.max() > 1 + _ROUND_OFF):
            self._check_overshoot(X, np.abs(unit - 0.5) - 0.5)
        return np.clip(unit, 0, 1, out=unit)

    def from_unit(self, unit: Floats) -> Floats:
        return np.where(unit == 1, self.edges[1], self.edges[0] + unit * self.width)

    def _check_overshoot(self, X: Floats, beyond: Floats) -> None:
        """A scaler's range may be overshot, but not by its own width in most rows."""
        if self.spanned and np.median(beyond, axis=0).max() <= 1:
            return
        row, column = np.argwhere(beyond > _ROUND_OFF)[0]
        raise ValueError(
            f"X holds {X[row, column]} in row {row}, column {column}, outside the support "
            f"({self.edges[0, column]:g}, {self.edges[1, column]:g}); pass support=(low, high) "
            'with the range that the values can take, or support="data".'
        )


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
