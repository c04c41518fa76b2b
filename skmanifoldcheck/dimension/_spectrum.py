"""The one singular value decomposition that every linear rule and every projection shares."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import (
    Floats,
    Table,
    check_size,
    check_table,
    precision_of,
    unit_scale,
)
from skmanifoldcheck.dimension._distinct import fingerprints, first_of_each, inner_point

MAX_COMPONENTS = 10_000
MAX_SPARSE_LOADINGS = 200_000_000
# With this many distinct rows to a column, repeated rows no longer move any threshold.
_AMPLE_ROWS = 100
# A Gram matrix gives an eigenvalue this far below the largest to about nine digits.
_GRAM_RANGE = 1e-7
_LEAST_VALUE = 1e-13  # relative to the largest, a singular value that arithmetic alone can give
_SAFE_SQUARES = (1e-150, 1e150)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The singular values and principal axes of a centred table; see `compute_spectrum`.

    Attributes
    ----------
    singular_values : ndarray of shape (min(n_samples, n_features),)
        In falling order.
    components : ndarray of shape (min(n_samples, n_features), n_features)
        The axes, as orthonormal rows whose largest entry is positive.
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
    components: Floats
    mean: Floats
    n_samples: int
    precision: float
    row_keys: Floats
    key_origin: Floats
    distinct: "Spectrum | None" = None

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
        return self.n_samples if ample else len(first_of_each(self.row_keys))

    @property
    def root(self) -> Floats:
        """A short matrix whose columns have the inner products of the centred table's."""
        return self.singular_values[:, None] * self.components

    @cached_property
    def varying(self) -> np.ndarray:
        """Which columns vary by more than their round-off."""
        norms = np.linalg.norm(self.root / self.singular_values[0], axis=0)
        return norms > self._round_off(self._magnitudes()) / 2

    @cached_property
    def numerical_rank(self) -> int:
        """The number of singular values that are more than round-off."""
        floors = self._round_off(np.sqrt(self.components**2 @ self._magnitudes() ** 2))
        above = np.flatnonzero(self.singular_values / self.singular_values[0] > floors)
        return int(above.max(initial=0)) + 1

    def project(self, X: Table, n_components: int | None = None) -> Floats:
        """The rows' scores on the leading axes; X is a checked array or sparse matrix."""
        return centered_product(X, self.mean, self.components[:n_components].T)

    def log_density(self, X: Table, n_components: int) -> Floats:
        """Each row's log density under probabilistic PCA; X is a checked array or sparse matrix."""
        top, axes = self.singular_values[0], self.components[:n_components]
        n_other = len(self.mean) - n_components
        # A direction without variance has that of round-off, so that the density is finite.
        squares = np.maximum(self.singular_values / top, _LEAST_VALUE) ** 2
        kept = squares[:n_components]
        noise = squares[n_components:].mean() if n_components < len(squares) else squares[-1]
        unit, distances = top / np.sqrt(self.n_samples - 1), []
        for block in row_blocks(*X.shape):
            rows = (_dense(X[block]) - self.mean) / unit
            scores = rows @ axes.T
            residuals = rows - scores @ axes if n_other else rows[:, :0]
            distances.append(scores**2 @ (1 / kept) + np.vecdot(residuals, residuals) / noise)
        volume = np.log(2 * np.pi * kept).sum() + n_other * np.log(2 * np.pi * noise)
        return -(np.concatenate(distances) + volume) / 2 - len(self.mean) * np.log(unit)

    def _magnitudes(self) -> Floats:
        """The length of each column before centring, relative to the largest singular value."""
        top = self.singular_values[0]
        spreads = np.linalg.norm(self.root / top, axis=0)
        return np.hypot(spreads, np.sqrt(self.n_samples) * (self.mean / top))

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
    """The spectrum of a checked table, together with any rows that came ``earlier``."""
    _check_shape(X)
    whole = _extended(earlier, X)
    if not (whole.singular_values[0] > 0 and whole.varying.any()):
        raise ValueError("X has no variance: all of its rows are the same.")
    if whole.n_distinct >= min(whole.n_samples, _few_rows(X.shape[1])):
        return whole
    keys = fingerprints(X, whole.key_origin)
    rows, known = first_of_each(keys), None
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
    origin = inner_point(X)
    values, axes, mean = (_tall_svd if n_rows > n_columns else _wide_svd)(X, origin)
    key_origin = origin if earlier is None else earlier.key_origin
    keys = _row_keys(X, key_origin)
    part = Spectrum(values, _oriented(axes), mean, n_rows, precision_of(X), keys, key_origin)
    return part if earlier is None else _merge(earlier, part)


def centered_product(X: Table, mean: Floats, matrix: Floats) -> Floats:
    """``(X - mean) @ matrix``, a block at a time."""
    product = np.empty((X.shape[0], matrix.shape[1]))
    for rows in row_blocks(X.shape[0], X.shape[1], budget=max(2**17, matrix.size // 4)):
        np.matmul(_dense(X[rows]) - mean, matrix, out=product[rows])
    return product


def short_svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The thin SVD of a matrix that is no taller than wide, by its Gram matrix if that is safe."""
    squares, left = np.linalg.eigh(matrix @ matrix.T)
    if squares[0] <= _GRAM_RANGE * squares[-1]:
        return np.linalg.svd(matrix, full_matrices=False)
    values, left = np.sqrt(squares[::-1]), left[:, ::-1].copy()
    return left, values, (left / values).T @ matrix


def _check_shape(X: Table) -> None:
    job, way_out = "A full spectrum", "select columns or reduce them with TruncatedSVD first"
    check_size(min(X.shape), MAX_COMPONENTS, job, way_out, unit="components")
    if sparse.issparse(X):
        loadings = min(X.shape) * X.shape[1]
        check_size(loadings, MAX_SPARSE_LOADINGS, job, way_out, unit="loadings of a sparse table")


def _dense(block: Table) -> Floats:
    return np.asarray(block.toarray() if sparse.issparse(block) else block, dtype=np.float64)


def _blocks(X: Table) -> Iterator[Floats]:
    """Dense runs of rows: small enough for the cache, long enough for a fast product."""
    for rows in row_blocks(X.shape[0], X.shape[1], budget=max(2**16, 4 * X.shape[1] ** 2)):
        yield _dense(X[rows])


def _wide_svd(X: Table, origin: Floats) -> tuple[Floats, Floats, Floats]:
    shifted = _dense(X) - origin
    offset = shifted.mean(axis=0)
    shifted -= offset
    unit = unit_scale(shifted)
    shifted /= unit
    squares, left = np.linalg.eigh(shifted @ shifted.T)
    # Centring empties one direction. If others are as faint, squaring has lost them.
    if len(squares) < 2 or squares[1] <= _GRAM_RANGE * squares[-1]:
        axes, values, _ = np.linalg.svd(shifted.T, full_matrices=False)
        return values * unit, axes.T, origin + offset
    values = np.sqrt(squares[:0:-1])
    axes = (left[:, :0:-1] / values).T @ shifted
    return np.r_[values * unit, 0.0], np.vstack([axes, _normal_to(axes)]), origin + offset


def _normal_to(axes: Floats) -> Floats:
    """A unit vector at right angles to orthonormal rows that are fewer than their columns."""
    column = np.einsum("ij,ij->j", axes, axes).argmin()
    normal = -axes[:, column] @ axes
    normal[column] += 1
    return normal / np.linalg.norm(normal)


def _tall_svd(X: Table, origin: Floats) -> tuple[Floats, Floats, Floats]:
    unit = 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        gram, offset = _gram(X, origin, unit)
        safe = _SAFE_SQUARES[0] < np.trace(gram) < _SAFE_SQUARES[1]
    if not safe:
        unit = unit_scale(X)
        gram, offset = _gram(X, origin, unit)
    mean = origin + offset * unit
    squares, axes = np.linalg.eigh(gram)
    values, axes = np.sqrt(squares[::-1].clip(0)), axes.T[::-1]
    if squares[0] < _GRAM_RANGE * squares[-1]:
        # Squaring lost the small values. In the axes just found they have columns of their own.
        _, values, turn = np.linalg.svd(_graded_root(_gram(X, mean, unit, axes)[0]))
        axes = turn @ axes
    return values * unit, axes, mean


def _gram(
    X: Table, origin: Floats, unit: float, axes: Floats | None = None
) -> tuple[Floats, Floats]:
    """The centred columns' inner products and their means about ``origin``, in one pass."""
    n_rows, n_columns = X.shape
    gram, total = np.zeros((n_columns, n_columns)), np.zeros(n_columns)
    for block in _blocks(X):
        shifted = block - origin if unit == 1 else block / unit - origin / unit
        if axes is not None:
            shifted = shifted @ axes.T
        gram += shifted.T @ shifted
        total += np.ones(len(shifted)) @ shifted
    return gram - np.outer(total, total / n_rows), total / n_rows


def _graded_root(gram: Floats) -> Floats:
    """A matrix R with ``R.T @ R = gram``, as accurate in its short columns as in its long ones."""
    lengths = np.sqrt(gram.diagonal().clip(0))
    divisors = np.where(lengths > 0, lengths, 1)
    squares, axes = np.linalg.eigh(gram / divisors / divisors[:, None])
    return np.sqrt(squares.clip(0))[:, None] * axes.T * lengths


def _oriented(axes: Floats) -> Floats:
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    return np.ascontiguousarray(axes * np.sign(largest)[:, None])


def _row_keys(X: Table, origin: Floats) -> Floats:
    ample, keys = _AMPLE_ROWS * X.shape[1], np.empty(0)
    for rows in row_blocks(X.shape[0], 1, budget=max(ample + ample // 8, 4096)):
        keys = np.union1d(keys, fingerprints(X[rows], origin))
        if len(keys) >= ample:
            break
    return keys[:ample]


def _merge(a: Spectrum, b: Spectrum) -> Spectrum:
    n_rows, shift = a.n_samples + b.n_samples, b.mean - a.mean
    between = np.sqrt(a.n_samples * b.n_samples / n_rows) * shift
    _, values, axes = np.linalg.svd(np.vstack([a.root, b.root, between]), full_matrices=False)
    return Spectrum(
        singular_values=values[:n_rows],
        components=_oriented(axes[:n_rows]),
        mean=a.mean + shift * (b.n_samples / n_rows),
        n_samples=n_rows,
        precision=max(a.precision, b.precision),
        row_keys=np.union1d(a.row_keys, b.row_keys)[: _AMPLE_ROWS * len(shift)],
        key_origin=a.key_origin,
    )
