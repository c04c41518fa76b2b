"""Beta components on the unit interval: their statistics, densities and likeliest shapes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, digamma, zeta

from skmanifoldcheck._validation import Floats

_LEAST = 1e-217  # the weight of a component that has lost its rows stays positive
_LARGEST_SHAPE = 1e130
_LARGE_SHAPE = 1e5  # past it, a difference of digammas is more accurate as a series
_FEW_ROWS = 6


def sufficient_statistics(unit: Floats, exact: ArrayLike = True) -> Floats:
    """log u, log(1 - u) and 1 for each inner cell of the exact columns, and zeros for the others.

    The shape is (3 * n_columns, n_rows).
    """
    statistics = np.zeros((3, *unit.T.shape))
    inside = ((unit > 0) & (unit < 1) & np.asarray(exact)).T
    np.log(unit.T, out=statistics[0], where=inside)
    np.log1p(-unit.T, out=statistics[1], where=inside)
    statistics[2] = inside
    return statistics.reshape(-1, len(unit))


def product(A: Floats, B: Floats) -> Floats:
    """A @ B. A few rows are quicker one by one, since the BLAS then does not repack B."""
    return (A[:, None] @ B)[:, 0] if len(A) <= _FEW_ROWS else A @ B


class Components(NamedTuple):
    """Weights of shape (k,), the shapes a and b, each (k, n_columns), and the point masses."""

    weights: Floats
    a: Floats
    b: Floats
    mass: Floats  # (k, 3, n_columns): the shares of the lower edge, the upper edge and the Beta

    @property
    def means(self) -> Floats:
        return self.a / (self.a + self.b)

    @property
    def deviations(self) -> Floats:
        total = self.a + self.b
        return np.sqrt(self.a * self.b / (total + 1)) / total

    def to_logs(self) -> Floats:
        values = np.column_stack([self.weights, self.a, self.b, self.mass.reshape(len(self.a), -1)])
        return np.log(np.maximum(values, _LEAST))

    @classmethod
    def from_logs(cls, logs: Floats) -> "Components":
        values = np.maximum(np.exp(logs), _LEAST)
        columns = values[:, 1:].reshape(len(logs), 5, -1)
        mass = columns[:, 2:] / columns[:, 2:].sum(axis=1, keepdims=True)
        return cls(values[:, 0] / values[:, 0].sum(), columns[:, 0], columns[:, 1], mass)

    def coefficients(self) -> Floats:
        """What takes `sufficient_statistics` to each component's log density."""
        constant = np.log(self.mass[:, 2]) - betaln(self.a, self.b)
        return np.hstack([self.a - 1, self.b - 1, constant])


class Floor(NamedTuple):
    """The least variance that a component may have in each column: of u, and of logit(u)."""

    variance: Floats
    logit_variance: Floats

    def lowering(self, mean_logs: Floats) -> Floats:
        """What to take from both mean logs, which is how a bound on a + b acts in the M step."""
        geometric = np.exp(mean_logs)
        spread = geometric.prod(axis=0) / geometric.sum(axis=0) ** 2 + 1e-100  # m (1 - m)
        # Beside an edge, no component need be wider than it is far from that edge.
        variance = np.minimum(self.variance, spread**2)
        least = np.maximum(variance / spread, self.logit_variance * spread) / 2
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


def likeliest_p_value_shapes(mean_logs: Floats) -> Floats:
    """The same for a uniform first component, and others that fall from 0 to 1: a <= 1 <= b."""
    free, ones = likeliest_shapes(mean_logs), np.ones_like(mean_logs[0])
    # The likelihood is concave, so if its peak is out of bounds the best shapes lie on a bound.
    bounds = np.array(
        [[ones, np.maximum(-1 / mean_logs[1], 1)], [np.minimum(-1 / mean_logs[0], 1), ones]]
    )
    heights = np.sum((bounds - 1) * mean_logs + np.log(bounds), axis=1)
    shapes = np.where(heights[0] > heights[1], *bounds)
    shapes = np.where((free[0] <= 1) & (free[1] >= 1), free, shapes)
    shapes[:, 0] = 1
    return shapes


def _trigamma(x: Floats) -> Floats:
    """Of many values, to the five digits that Newton's step needs, which is far quicker."""
    if x.size < 100:
        return zeta(2, x)
    y = 1 / (x + 2)
    return (
        1 / x**2
        + 1 / (x + 1) ** 2
        + y * (1 + y * (1 / 2 + y * (1 / 6 - y**2 * (1 / 30 - y**2 / 42))))
    )


def _newton_step(shapes: Floats, mean_logs: Floats) -> Floats:
    total = shapes.sum(axis=0)
    cross = shapes * _trigamma(total)
    own = shapes * _trigamma(shapes) - cross
    if (large := shapes > _LARGE_SHAPE).any():
        share = shapes[::-1] / total
        own = np.where(large, share * (1 + (2 - share) / (2 * shapes)), own)
    expected = expected_logs(shapes)
    residual = expected * np.log(mean_logs / expected)
    return (own[::-1] * residual + (cross * residual)[::-1]) / (own.prod(0) - cross.prod(0))
