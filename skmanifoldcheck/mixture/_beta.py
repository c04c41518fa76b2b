"""Beta components on the unit interval: their statistics, densities and likeliest shapes."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, zeta

from skmanifoldcheck._validation import Floats

_LEAST_LOG = -500.0  # the weight of a component that has lost its rows stays positive
_LARGEST_SHAPE = 1e130
_LARGE_SHAPE = 1e5  # past it, a difference of digammas is more accurate as a series
_FEW_ROWS = 6


def sufficient_statistics(unit: Floats) -> Floats:
    """log u, log(1 - u) and 1 for each cell, as (3 * n_columns, n_rows); zeros for an edge."""
    statistics = np.zeros((3, *unit.T.shape))
    inside = (unit.T > 0) & (unit.T < 1)
    np.log(unit.T, out=statistics[0], where=inside)
    np.log1p(-unit.T, out=statistics[1], where=inside)
    statistics[2] = inside
    return statistics.reshape(-1, len(unit))


def product(A: Floats, B: Floats) -> Floats:
    """A @ B. A few rows are quicker one by one, since the BLAS then does not repack B."""
    return (A[:, None] @ B)[:, 0] if len(A) <= _FEW_ROWS else A @ B


class Components(NamedTuple):
    """Weights of shape (k,), and the shapes a and b, each (k, n_columns)."""

    weights: Floats
    a: Floats
    b: Floats

    @property
    def means(self) -> Floats:
        return self.a / (self.a + self.b)

    @property
    def deviations(self) -> Floats:
        total = self.a + self.b
        return np.sqrt(self.a * self.b / (total + 1)) / total

    def to_logs(self) -> Floats:
        return np.log(np.column_stack(self))

    @classmethod
    def from_logs(cls, logs: Floats) -> "Components":
        values = np.exp(np.maximum(logs, _LEAST_LOG))
        a, b = values[:, 1:].reshape(len(logs), 2, -1).swapaxes(0, 1)
        return cls(values[:, 0] / values[:, 0].sum(), a, b)

    def posterior(self, statistics: Floats) -> tuple[Floats, Floats]:
        """Each row's log density, and the responsibilities as (k, n_rows)."""
        joint = product(np.hstack([self.a - 1, self.b - 1, -betaln(self.a, self.b)]), statistics)
        joint += np.log(self.weights)[:, None]
        largest = joint.max(axis=0)
        joint -= largest
        np.exp(joint, out=joint)
        total = joint.sum(axis=0)
        joint /= total
        return np.log(total) + largest, joint


class Floor(NamedTuple):
    """The least variance that a component may have in each column: of u, and of logit(u)."""

    variance: Floats
    logit_variance: Floats

    def lowering(self, mean_logs: Floats) -> Floats:
        """What to take from both mean logs, which is how a bound on a + b acts in the M step."""
        geometric = np.exp(mean_logs)
        spread = geometric.prod(axis=0) / geometric.sum(axis=0) ** 2 + 1e-100  # m (1 - m)
        least = np.maximum(self.variance / spread, self.logit_variance * spread) / 2
        return np.maximum(np.minimum(least, 0.25) - _slack(mean_logs), 0)


def _slack(mean_logs: Floats) -> Floats:
    """What the geometric means of u and 1 - u lack of summing to 1: about var / (2 m (1 - m))."""
    return -np.expm1(mean_logs.max(axis=0)) - np.exp(mean_logs.min(axis=0))


def expected_logs(shapes: Floats) -> Floats:
    """The stacked means of log u and log(1 - u) under the stacked shapes a and b."""
    total = shapes.sum(axis=0)
    logs = digamma(shapes) - digamma(total)
    if (large := shapes > _LARGE_SHAPE).any():
        ratio = shapes[::-1] / shapes
        return np.where(large, -np.log1p(ratio) - ratio / (2 * total), logs)
    return logs


def likeliest_shapes(mean_logs: Floats) -> Floats:
    """The inverse of `expected_logs`, by Newton's method on the logs of both sides."""
    shapes = 0.5 + np.exp(mean_logs) / (2 * _slack(mean_logs))
    for _ in range(50):
        step = _newton_step(shapes, mean_logs)
        size = np.abs(step).max(axis=0)
        shapes = np.minimum(shapes * np.exp(step / np.maximum(1, size / 2)), _LARGEST_SHAPE)
        if (size < 1e-5 + 1e-13 * shapes.min(axis=0)).all():
            break
    return shapes


def _newton_step(shapes: Floats, mean_logs: Floats) -> Floats:
    total = shapes.sum(axis=0)
    cross = shapes * zeta(2, total)
    own = shapes * zeta(2, shapes) - cross
    if (large := shapes > _LARGE_SHAPE).any():
        share = shapes[::-1] / total
        own = np.where(large, share * (1 + (2 - share) / (2 * shapes)), own)
    expected = expected_logs(shapes)
    residual = expected * np.log(mean_logs / expected)
    return (own[::-1] * residual + (cross * residual)[::-1]) / (own.prod(0) - cross.prod(0))
