"""The E step and the M step of a mixture of Betas with point masses on their edges."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.mixture._beta import (
    Components,
    Floor,
    likeliest_p_value_shapes,
    likeliest_shapes,
    product,
)
from skmanifoldcheck.mixture._observations import Rows
from skmanifoldcheck.mixture._resolution import Resolution

_BLOCK = 2**17  # numbers in a block that stays in the processor's cache
_LEAST_LOG = -350.0  # a component that hides in an edge stops here, before its squares underflow
_TRACE = 1e-200  # weight of a uniform density, which defines a component that has no rows


class Totals(NamedTuple):
    """Each component's share of the rows, of their statistics and of the values on each edge."""

    sizes: Floats  # (k,)
    statistics: Floats  # (k, 3, n_columns)
    on_edges: Floats  # (k, 2, n_columns)
    in_masses: Floats  # the part of those that is no Beta's tail

    @property
    def mean_logs(self) -> Floats:
        """The stacked means of log u and log(1 - u)."""
        sums, counts = self.statistics[:, :2].swapaxes(0, 1), self.statistics[:, 2]
        return np.maximum((sums - _TRACE) / (counts + _TRACE), _LEAST_LOG)


class Model(NamedTuple):
    """What bounds the components: a floor, a weak prior, and the form of p-values."""

    resolution: Resolution
    floor: Floor
    # Each component is given a little of the whole table, as (3, n_columns) like its own:
    mass_prior: Floats  # so that no mass is 0,
    shape_prior: Floats  # and one that is nearly all mass cannot be a spike on one inner value.
    uniform: bool

    def with_prior(self, totals: Totals) -> Totals:
        return totals._replace(statistics=totals.statistics + self.shape_prior)

    def log_prior(self, components: Components) -> float:
        if not self.resolution.mass.any():
            return 0.0
        of_shapes = components.coefficients() @ self.shape_prior.ravel()
        return float(np.sum(self.mass_prior * np.log(components.mass)) + of_shapes.sum())

    def mass_counts(self, totals: Totals) -> Floats:
        """The shares behind each edge's mass and the Beta's, as (k, 3, n_columns)."""
        counts = np.concatenate([totals.in_masses, totals.statistics[:, 2:]], axis=1)
        return self._pooled(counts) + self.mass_prior

    def maximise(self, totals: Totals, lowering: Floats) -> Components:
        """The M step, with the floor's ``lowering`` of the mean logs."""
        solve = likeliest_p_value_shapes if self.uniform else likeliest_shapes
        (a, b), counts = solve(totals.mean_logs - lowering), self.mass_counts(totals)
        weights = totals.sizes / totals.sizes.sum() + _TRACE
        return Components(weights, a, b, counts / counts.sum(axis=1, keepdims=True))

    def settled_masses(self, totals: Totals, mass: Floats) -> Floats:
        """Where EM would take the masses in many steps, if the Betas' tails stayed as they are."""
        counts, prior = self.mass_counts(totals), self.mass_prior[:2]
        sizes, seen = counts.sum(axis=1, keepdims=True), self._pooled(totals.on_edges)
        own = self._pooled(totals.in_masses)
        tails = sizes * mass[:, :2] * (seen - own) / (own + _TRACE)
        # The share x of the mass solves x = seen (x + prior) / (x + prior + tails).
        slope = seen - prior - tails
        root = np.hypot(slope, 2 * np.sqrt(seen * prior)) + np.abs(slope)
        own = np.where(slope > 0, root / 2, 2 * seen * prior / (root + _TRACE)) * (prior > 0)
        counts[:, 2] = np.maximum(
            counts.sum(axis=1) - (own + prior).sum(axis=1), self.mass_prior[2]
        )
        counts[:, :2] = own + prior
        return counts / counts.sum(axis=1, keepdims=True)

    def _pooled(self, counts: Floats) -> Floats:
        return np.where(self.resolution.own_mass, counts, counts.mean(axis=0))

    def bounded(self, components: Components) -> Components:
        """The nearest components that the model allows."""
        if not self.uniform:
            return components
        a, b = np.minimum(components.a, 1), np.maximum(components.b, 1)
        a[0] = b[0] = 1
        return components._replace(a=a, b=b)


def blocks_of(rows: Rows, n_components: int) -> list[Rows]:
    cost = n_components + min(3 * rows.unit.shape[1], 64) * rows.has_exact_cells
    blocks = row_blocks(len(rows.weights), cost, _BLOCK)
    return [rows.take(block) for block in blocks] if len(blocks) > 1 else [rows]


def posterior(components: Components, rows: Rows) -> tuple[Floats, Floats]:
    """Each row's log density, and the responsibilities as (k, n_rows)."""
    of_intervals = None if rows.memberships is None else rows.intervals.terms(components)[0]
    return _posterior(components.weights, components.coefficients(), of_intervals, rows)


def expect(components: Components, blocks: list[Rows]) -> tuple[float, Totals]:
    """The E step: the mean log-likelihood, and what the M step needs."""
    (k, n_columns), intervals = components.a.shape, blocks[0].intervals
    terms = None if blocks[0].memberships is None else intervals.terms(components)
    coefficients, of_intervals = components.coefficients(), terms.log_density if terms else None
    log_likelihood, sizes, statistics = 0.0, np.zeros(k), np.zeros((k, 3, n_columns))
    counts = np.zeros_like(terms.log_density) if terms else np.zeros((k, 2 * n_columns))
    for rows in blocks:
        log_density, shares = _posterior(components.weights, coefficients, of_intervals, rows)
        shares *= rows.weights
        log_likelihood += float(log_density @ rows.weights)
        sizes += shares.sum(axis=1)
        if rows.has_exact_cells:
            statistics += product(shares, rows.statistics.T).reshape(statistics.shape)
        if rows.memberships is not None:
            counts += shares @ rows.memberships
    if terms:
        statistics += intervals.by_column(counts[:, None] * terms.statistics)
    in_masses = counts * (1 - terms.statistics[:, 2]) if terms else counts
    edges = (part[:, : 2 * n_columns].reshape(k, 2, -1) for part in (counts, in_masses))
    total = sizes.sum()
    return log_likelihood / total, Totals(*(part / total for part in (sizes, statistics, *edges)))


def _posterior(
    weights: Floats, coefficients: Floats, of_intervals: Floats | None, rows: Rows
) -> tuple[Floats, Floats]:
    shape = len(weights), len(rows.weights)
    joint = product(coefficients, rows.statistics) if rows.has_exact_cells else np.zeros(shape)
    if rows.memberships is not None and of_intervals is not None:
        joint += (rows.memberships @ of_intervals.T).T
    joint += np.log(weights)[:, None]
    largest = joint.max(axis=0)
    joint -= largest
    np.exp(joint, out=joint)
    total = joint.sum(axis=0)
    joint /= total
    return np.log(total) + largest, joint
