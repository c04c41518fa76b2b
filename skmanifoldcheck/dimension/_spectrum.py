"""The one singular value decomposition that every linear rule and every projection shares."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import Bulk, refuse_absurd_cell, sample_rows
from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Table,
    check_size,
    check_table,
    precision_of,
)
from skmanifoldcheck.dimension._svd import (
    WideAxes,
    as_dense,
    centered_product,
    oriented,
    tall_svd,
    wide_svd,
)

MAX_COMPONENTS = 10_000
MAX_SPARSE_LOADINGS = 200_000_000
# With this many distinct rows to a column, repeated rows no longer move any threshold.
_AMPLE_ROWS = 100
_N_PROBES = 63  # rows whose medians are a point inside the data
_LEAST_VALUE = 1e-13  # relative to the largest, a singular value that arithmetic alone can give


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The singular values and principal axes of a centred table; see `compute_spectrum`.

    Attributes
    ----------
    singular_values : ndarray of shape (min(n_samples, n_features),)
        In falling order.
    components : ndarray of shape (min(n_samples, n_features), n_features)
        The axes, as orthonormal rows whose largest entry is positive.
    axes : sliceable
        ``axes[:k]`` is ``components[:k]``. Of a wide table it computes only what is asked for.
    mean : ndarray of shape (n_features,)
    n_samples : int
    precision : float
        The relative round-off of the table's numbers.
    row_keys, key_origin : ndarray
        A fingerprint of each distinct row, up to 100 for each column, and the point they start at.
    distinct : Spectrum or None
        The spectrum with each row taken once, if rows repeat and are few beside the columns.
    """

    singular_values: Floats
    axes: Floats | WideAxes
    mean: Floats
    n_samples: int
    precision: float
    row_keys: Floats
    key_origin: Floats
    distinct: "Spectrum | None" = None

    @property
    def components(self) -> Floats:
        """All of the axes."""
        return self.axes[:]

    @property
    def explained_variance(self) -> Floats:
        """The variance along each axis, with divisor ``n_samples - 1``."""
        return (self.singular_values / np.sqrt(self.n_samples - 1)) ** 2

    @property
    def explained_variance_ratio(self) -> Floats:
        """The share of the variance along each axis."""
        squares = (self.singular_values / self.singular_values[0]) ** 2
        return squares / squares.sum()

    @cached_property
    def n_distinct(self) -> int:
        """The number of distinct rows, or ``n_samples`` if they are too many to matter."""
        ample = len(self.row_keys) >= _AMPLE_ROWS * len(self.mean)
        return self.n_samples if ample else len(_first_of_each(self.row_keys))

    @property
    def root(self) -> Floats:
        """A short matrix whose columns have the inner products of the centred table's."""
        return self.singular_values[:, None] * self.components

    @cached_property
    def varying(self) -> np.ndarray:
        """Which columns vary by more than their round-off."""
        return self._spreads > self._round_off(self._magnitudes()) / 2

    @cached_property
    def numerical_rank(self) -> int:
        """The number of singular values that are more than round-off."""
        values, magnitudes = self.singular_values / self.singular_values[0], self._magnitudes()
        above = values > self._round_off(magnitudes.max())
        if (values[~above] > _LEAST_VALUE).any():  # only then does it depend on their axes
            above = values > self._round_off(np.sqrt(self.components**2 @ magnitudes**2))
        return int(np.flatnonzero(above).max(initial=0)) + 1

    def project(self, X: Table, n_components: int | None = None) -> Floats:
        """The rows' scores on the leading axes; X is a checked array or sparse matrix."""
        return centered_product(X, self.mean, self.axes[:n_components].T)

    def isometric_rows(self, X: Table) -> Floats:
        """The decomposed table X in ``numerical_rank`` columns, with all of its distances.

        Of a wide table this is much quicker than `project`, but the columns are not its axes.
        """
        root = self.axes.gram_root() if isinstance(self.axes, WideAxes) else None
        if root is None or root.shape[1] != self.numerical_rank:
            return self.project(X, self.numerical_rank)
        top = self.singular_values[0]
        if self.n_distinct < self.n_samples:  # copies stay exact copies
            keys = _fingerprints(X, self.key_origin)
            first = _first_of_each(keys)
            root = root[first[keys[first].searchsorted(keys, side="right") - 1]]
        return root * (top * (np.linalg.norm(self.singular_values / top) / np.linalg.norm(root)))

    def log_density(self, X: Table, n_components: int) -> Floats:
        """Each row's log density under probabilistic PCA; X is a checked array or sparse matrix."""
        top, axes = self.singular_values[0], self.axes[:n_components]
        n_other = len(self.mean) - n_components
        # A direction without variance has that of round-off, so that the density is finite.
        squares = np.maximum(self.singular_values / top, _LEAST_VALUE) ** 2
        kept = squares[:n_components]
        noise = squares[n_components:].mean() if n_components < len(squares) else squares[-1]
        unit, distances = top / np.sqrt(self.n_samples - 1), []
        for block in row_blocks(*X.shape):
            rows = (as_dense(X[block]) - self.mean) / unit
            scores = rows @ axes.T
            residuals = rows - scores @ axes if n_other else rows[:, :0]
            distances.append(scores**2 @ (1 / kept) + np.vecdot(residuals, residuals) / noise)
        volume = np.log(2 * np.pi * kept).sum() + n_other * np.log(2 * np.pi * noise)
        return -(np.concatenate(distances) + volume) / 2 - len(self.mean) * np.log(unit)

    @cached_property
    def _spreads(self) -> Floats:
        """The length of each centred column, relative to the largest singular value."""
        values = self.singular_values / self.singular_values[0]
        if isinstance(self.axes, WideAxes):
            norms = self.axes.column_norms
            return norms * (np.linalg.norm(values) / np.linalg.norm(norms))
        return np.linalg.norm(values[:, None] * self.axes, axis=0)

    def _magnitudes(self) -> Floats:
        """The length of each column before centring, relative to the largest singular value."""
        offsets = np.sqrt(self.n_samples) * (self.mean / self.singular_values[0])
        return np.hypot(self._spreads, offsets)

    def _round_off(self, magnitudes: Floats) -> Floats:
        """What rounding in storage and in arithmetic adds to the length of such columns."""
        stored = self.precision * (1 + np.sqrt(len(self.mean) / self.n_samples))
        return _LEAST_VALUE + stored * magnitudes


def compute_spectrum(X: Table) -> Spectrum:
    """Decompose a centred table, accurately at any offset and in any units.

    A tall table is read in blocks and never copied.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)

    Returns
    -------
    Spectrum

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> compute_spectrum(load_iris().data).explained_variance_ratio.round(3)
    array([0.925, 0.053, 0.017, 0.005])
    """
    return decompose(check_table(X, min_rows=2, accept_sparse=True))


def decompose(X: Table, earlier: Spectrum | None = None) -> Spectrum:
    """The spectrum of a table, with any rows that came ``earlier``. It need not be known finite."""
    _check_shape(X)
    whole = _extended(earlier, X)
    if not (whole.singular_values[0] > 0 and whole.varying.any()):
        raise ValueError("X has no variance: all of its rows are the same.")
    if whole.n_distinct >= min(whole.n_samples, _few_rows(X.shape[1])):
        return whole
    keys = _fingerprints(X, whole.key_origin)
    rows, known = _first_of_each(keys), None
    if earlier is not None:
        rows, known = rows[~np.isin(keys[rows], earlier.row_keys)], earlier.distinct or earlier
    return replace(whole, distinct=_extended(known, X[rows]) if rows.size else known)


def _few_rows(n_columns: int) -> int:
    """Below this many distinct rows, a repeated row is a copy that could pass for a component.

    Beyond it, coarse columns may have run out of combinations, and the counts hold the signal.
    """
    return max(5 * n_columns, 2 ** min(n_columns, 64) // 16)


def _extended(earlier: Spectrum | None, X: Table) -> Spectrum:
    n_rows, n_columns = X.shape
    origin = Bulk(np.nan_to_num(as_dense(X[sample_rows(n_rows, _N_PROBES)]))).center
    key_origin = origin if earlier is None else earlier.key_origin
    try:
        with np.errstate(over="raise", invalid="ignore"):
            keys = _row_keys(X, key_origin)
            values, axes, mean = (
                tall_svd(X, origin)
                if n_rows > n_columns
                else wide_svd(X, origin, len(_first_of_each(keys)))
            )
    except FloatingPointError:
        refuse_absurd_cell(check_table(X, accept_sparse=True))
        raise ValueError(
            f"X holds values as large as {abs(X).max():.3g}, so its singular values overflow; "
            "divide it by a constant."
        ) from None
    part = Spectrum(values, axes, mean, n_rows, precision_of(X), keys, key_origin)
    return part if earlier is None else _merge(earlier, part)


def _check_shape(X: Table) -> None:
    job, way_out = "A full spectrum", "select columns or reduce them with TruncatedSVD first"
    check_size(min(X.shape), MAX_COMPONENTS, job, way_out, unit="components")
    if sparse.issparse(X):
        loadings = min(X.shape) * X.shape[1]
        check_size(loadings, MAX_SPARSE_LOADINGS, job, way_out, unit="loadings of a sparse table")


def _fingerprints(X: Table, origin: Floats) -> Floats:
    """A number for each row, by which `partial_fit` knows a copy whose twin's batch is gone."""
    weights = np.cos(np.arange(1, X.shape[1] + 1)) / X.shape[1]
    # Unlike BLAS, both of these sum equal rows in the same order wherever they stand.
    if sparse.issparse(X):
        return X @ weights - origin @ weights
    blocks = row_blocks(len(X), X.shape[1], budget=2**16)
    return np.concatenate([np.einsum("ij,j->i", X[rows] - origin, weights) for rows in blocks])


def _first_of_each(keys: Floats) -> Indices:
    """The place of one of each fingerprint, in rising order; round-off makes no new one."""
    values, places = np.unique(keys, return_index=True)
    spread = values[3 * len(values) // 4] - values[len(values) // 4]
    return places[np.r_[True, np.diff(values) > 1e-12 * spread]]


def _row_keys(X: Table, origin: Floats) -> Floats:
    ample, keys = _AMPLE_ROWS * X.shape[1], np.empty(0)
    for rows in row_blocks(X.shape[0], 1, budget=max(ample + ample // 8, 4096)):
        keys = np.union1d(keys, _fingerprints(X[rows], origin))
        if len(keys) >= ample:
            break
    return keys[:ample]


def _merge(a: Spectrum, b: Spectrum) -> Spectrum:
    n_rows, shift = a.n_samples + b.n_samples, b.mean - a.mean
    between = np.sqrt(a.n_samples * b.n_samples / n_rows) * shift
    _, values, axes = np.linalg.svd(np.vstack([a.root, b.root, between]), full_matrices=False)
    return Spectrum(
        singular_values=values[:n_rows],
        axes=oriented(axes[:n_rows]),
        mean=a.mean + shift * (b.n_samples / n_rows),
        n_samples=n_rows,
        precision=max(a.precision, b.precision),
        row_keys=np.union1d(a.row_keys, b.row_keys)[: _AMPLE_ROWS * len(shift)],
        key_origin=a.key_origin,
    )
