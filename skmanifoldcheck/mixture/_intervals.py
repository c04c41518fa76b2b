"""The likelihood of cells that are known only to lie in an interval, or on an edge."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import betainc, betaln

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.mixture._beta import Components, expected_logs
from skmanifoldcheck.mixture._resolution import Resolution

# No component is narrow beside a rounding step, so four Gauss-Legendre nodes integrate one.
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(4)
_TINY = 1e-300
_DIFFERENCE = 1e-5  # the relative step of a numerical derivative


class IntervalTerms(NamedTuple):
    """For each component and interval, what a cell there adds in an E step."""

    log_density: Floats  # (k, n_intervals); on an edge that has mass, a log probability
    statistics: Floats  # (k, 3, n_intervals): those of the value behind it, less a point mass's


class Intervals(NamedTuple):
    """First each column's lower edge, then each upper edge, then the levels of rounded columns."""

    resolution: Resolution
    columns: Indices  # of the levels
    node_logs: Floats  # log u and log(1 - u) across each level, as (2, n_nodes, n_levels)

    @classmethod
    def of(
        cls, unit: Floats, resolution: Resolution
    ) -> tuple["Intervals", sparse.csr_array | None]:
        """The intervals that some rows' cells lie in, and which of them each row has."""
        n_columns, inside = unit.shape[1], (unit > 0) & (unit < 1)
        listed = ~inside | (resolution.step > 0)
        if not listed.any():
            return cls(resolution, np.empty(0, np.intp), np.empty((2, len(_NODES), 0))), None
        codes = np.asfortranarray(np.arange(n_columns) + n_columns * (unit == 1))
        levels, sizes, start = [np.empty(0)], np.zeros(n_columns, np.intp), 2 * n_columns
        for column in np.flatnonzero(resolution.step):
            values, inner = unit[:, column], inside[:, column]
            levels.append(np.unique(values[inner]))
            np.copyto(codes[:, column], start + levels[-1].searchsorted(values), where=inner)
            sizes[column] = len(levels[-1])
            start += sizes[column]
        columns = np.arange(n_columns).repeat(sizes)
        ends = np.concatenate(levels) + np.outer([-0.5, 0.5], resolution.step[columns])
        low, high = ends.clip(0, 1)
        nodes = low + np.outer((_NODES + 1) / 2, high - low)
        bounds = np.r_[0, listed.sum(axis=1).cumsum()]
        cells = np.ones(bounds[-1]), codes[listed], bounds
        found = cls(resolution, columns, np.array([np.log(nodes), np.log1p(-nodes)]))
        return found, sparse.csr_array(cells, shape=(len(unit), start))

    def terms(self, components: Components) -> IntervalTerms:
        edges = self._edge_terms(components)
        if not self.columns.size:
            return edges
        levels = self._level_terms(components)
        return IntervalTerms(*(np.concatenate(p, axis=-1) for p in zip(edges, levels, strict=True)))

    def by_column(self, values: Floats) -> Floats:
        """Add up the last axis, which has an entry for each interval, within each column."""
        n_columns = len(self.resolution.step)
        sums = values[..., :n_columns] + values[..., n_columns : 2 * n_columns]
        starts = np.flatnonzero(np.diff(self.columns, prepend=-1))
        if starts.size:
            levels = np.add.reduceat(values[..., 2 * n_columns :], starts, axis=-1)
            sums[..., self.columns[starts]] += levels
        return sums

    def _level_terms(self, components: Components) -> IntervalTerms:
        _, a, b, mass = components
        constant = np.log(mass[:, 2]) - betaln(a, b)
        log_u, log_rest = self.node_logs
        shares = (a - 1)[:, None, self.columns] * log_u + (b - 1)[:, None, self.columns] * log_rest
        largest = shares.max(axis=1)
        shares = np.exp(shares - largest[:, None]) * (_NODE_WEIGHTS / 2)[:, None]
        total = shares.sum(axis=1)
        means = [np.einsum("kql,ql->kl", shares, logs) / total for logs in self.node_logs]
        statistics = np.stack([*means, np.ones_like(total)], axis=1)
        return IntervalTerms(constant[:, self.columns] + largest + np.log(total), statistics)

    def _edge_terms(self, components: Components) -> IntervalTerms:
        """A value on an edge is a point mass, or the Beta's own tail within reach of it."""
        (_, a, b, mass), reach = components, self.resolution.reach.ravel()
        probability = mass[:, :2].reshape(len(a), -1).copy()
        statistics = np.zeros((len(a), 3, len(reach)))
        if (near := np.flatnonzero(reach)).size:
            shapes = np.array([np.hstack([a, b]), np.hstack([b, a])])[..., near]
            tail, logs = _lower_tail(shapes, reach[near])
            logs = np.where(near < a.shape[1], logs, logs[::-1])
            tail *= np.tile(mass[:, 2], 2)[:, near]
            probability[:, near] += tail
            share = tail / probability[:, near]
            statistics[..., near] = np.stack([*(logs * share), share], axis=1)
        widths = np.where((self.resolution.mass.ravel() == 0) & (reach > 0), reach, 1)
        return IntervalTerms(np.log(probability) - np.log(widths), statistics)


def _lower_tail(shapes: Floats, end: Floats) -> tuple[Floats, Floats]:
    """The probability of u below ``end``, and there the stacked means of log u and log(1 - u).

    These exceed the overall means by the derivatives of the log probability in a and b.
    """
    a, b = shapes
    up, down = 1 + _DIFFERENCE, 1 - _DIFFERENCE
    tails = betainc([a, a * up, a, a * down, a], [b, b, b * up, b, b * down], end).clip(_TINY)
    logs = expected_logs(shapes) + np.log(tails[1:3] / tails[3:]) / (2 * _DIFFERENCE * shapes)
    at_end = np.array([np.log(end), np.log1p(-end)])[:, None]  # where too faint a tail has its mass
    return tails[0], np.where(tails.min(axis=0) > _TINY, np.minimum(logs, 0), at_end)
