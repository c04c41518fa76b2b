"""Whether cosine distance suits a table, which ``metric="auto"`` asks."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from skmanifoldcheck._rows import distinct_rows, wild_rows
from skmanifoldcheck._validation import Table
from skmanifoldcheck.distances import Metric, check_metric, metric_space

_N_ROWS = 300
_STRAYS = 0.01  # this share of the rows may point any way
# Scaling a Gaussian cloud's rows to unit length hollows a plane with a third of its variance.
_HOLLOWED = 1 / 3
_CIRCLE = 0.8  # by this share, little but the rim is left
_FLAT = 0.01  # a table with this little energy outside a plane, beside its second axis, lies in it


class Directions(NamedTuple):
    """How the rows lie, once they are scaled to unit length."""

    surround_origin: bool
    in_plane: float  # the share of their energy in the plane through the origin that holds most
    are_flat: bool

    @classmethod
    def of(cls, X: Table) -> "Directions":
        rows = X[distinct_rows(X, shuffle=True).first[:_N_ROWS]] if X.shape[0] > _N_ROWS else X
        rows = sparse.csr_array(rows) if sparse.issparse(rows) else rows
        rows = rows[((rows != 0).sum(axis=1) > 0) & ~wild_rows(rows)]
        if rows.shape[0] < 3 or X.shape[1] < 3:
            return cls(surround_origin=False, in_plane=1.0, are_flat=X.shape[1] < 3)
        units = metric_space(rows.astype(float, copy=False), "cosine").coordinates
        gram = units.T @ units if units.shape[1] < units.shape[0] else units @ units.T
        shares = np.linalg.eigvalsh(gram.toarray() if sparse.issparse(gram) else gram)
        shares /= units.shape[0]
        behind, rest = np.mean(units @ units.sum(axis=0) < 1e-9), float(shares[:-2].sum())
        return cls(bool(behind > _STRAYS), 1 - rest, bool(rest < _FLAT * shares[-2] + 1e-14))

    @property
    def hollowness(self) -> float:
        """How much of a hole cosine distance opens in the middle: from 0 to two thirds."""
        return max(self.in_plane - _HOLLOWED, 0) if self.surround_origin else 0.0

    @property
    def suit_cosine(self) -> bool:
        return not (self.are_flat or self.hollowness)

    @property
    def form_circle(self) -> bool:
        return self.are_flat or (self.surround_origin and self.in_plane > _CIRCLE)


def chosen_metric(X: Table, metric: Metric) -> Metric:
    """The metric itself, or for "auto" cosine distance unless that would invent a shape."""
    if metric != "auto":
        check_metric(metric, also=("auto",))
        return metric
    return "cosine" if Directions.of(X).suit_cosine else "euclidean"
