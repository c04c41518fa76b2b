"""Singular value decompositions through Gram matrices, accurate at any offset and in any units."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Table, check_table, unit_scale
from skmanifoldcheck.dimension._scatter import scatter

# A Gram matrix gives an eigenvalue this far below the largest to about nine digits.
_GRAM_RANGE = 1e-7
_SAFE_SQUARES = (1e-150, 1e150)
# Up to this many leading axes cost little more than one; beyond, all are computed.
_FEW_AXES = 100
# Wider tables are the BLAS's, with its threads; smaller ones are not worth loading a kernel.
_NARROW, _MANY_CELLS = 100, 2**21
_BLOCK = 64  # columns that LAPACK is given room to work on at once


class _Gram:
    """A Gram matrix and its tridiagonal form, which is most of the cost of any eigenvalue."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        reduced = linalg.lapack.dsytrd(matrix.T, lower=True, lwork=_BLOCK * len(matrix))
        self._reflectors, *self._bands, self._scales, _ = reduced

    def eigenvalues(self) -> Floats:
        return linalg.eigvalsh_tridiagonal(*self._bands, lapack_driver="sterf")

    def largest_eigenpairs(self, count: int) -> tuple[Floats, Floats]:
        """In rising order, as from ``eigh``."""
        last = len(self.matrix) - 1
        values, vectors = linalg.eigh_tridiagonal(
            *self._bands, select="i", select_range=(last - count + 1, last)
        )
        reflectors, work = self._reflectors[1:, :-1], _BLOCK * (count + _BLOCK + 1)
        vectors[1:] = linalg.lapack.dormqr("L", "N", reflectors, self._scales, vectors[1:], work)[0]
        return values, vectors


class WideAxes:
    """The axes of a wide table, which cost more than its singular values, computed when sliced."""

    def __init__(self, rows: Floats, gram: _Gram, rank: int) -> None:
        self.column_norms = np.sqrt(np.einsum("ij,ij->j", rows, rows))
        self._source: tuple[Floats, _Gram] | None = rows, gram
        self._rank, self._known = rank, np.empty((0, rows.shape[1]))

    def __getitem__(self, part: slice) -> Floats:
        if (source := self._source) is None:
            return self._known[part]
        (rows, gram), known = source, self._known
        n_rows = len(rows)
        stop = part.indices(n_rows)[1]
        if stop > len(known):
            few = stop <= _FEW_AXES < self._rank // 4
            squares, left = (
                gram.largest_eigenpairs(_FEW_AXES) if few else np.linalg.eigh(gram.matrix)
            )
            kept = slice(-1, -1 - min(len(squares), self._rank), -1)
            known = (left[:, kept] / np.sqrt(squares[kept])).T @ rows
            self._known = known = oriented(known if few else _completed(known, n_rows))
            self._source = source if few else None
        return known[part]

    def gram_root(self) -> Floats | None:
        """Rows with the table's inner products, in no set unit; None once all axes are known."""
        if (source := self._source) is None:
            return None
        factor, pivots, *_ = linalg.lapack.dpstrf(source[1].matrix, lower=True)
        return np.tril(factor[:, : self._rank])[pivots.argsort()]


def wide_svd(X: Table, origin: Floats, n_distinct: int) -> tuple[Floats, Floats | WideAxes, Floats]:
    """The singular values, axes and mean of a table that is no taller than wide."""
    shifted, unit = as_dense(X) - origin, 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        safe = _SAFE_SQUARES[0] < np.vdot(shifted, shifted) < _SAFE_SQUARES[1]
    if not safe:
        check_table(X, accept_sparse=True)  # names a NaN or an infinity
        unit = unit_scale(shifted)
        shifted /= unit
    offset = np.ones(len(shifted)) @ shifted / len(shifted)
    shifted -= offset
    mean, rank = origin + offset * unit, n_distinct - 1
    if rank:
        gram = _Gram(shifted @ shifted.T)
        squares = gram.eigenvalues()[::-1]
        # Centring and each copy empty one direction. If others are as faint, squaring lost them.
        if squares[rank - 1] > _GRAM_RANGE * squares[0]:
            squares[rank:] = 0
            return np.sqrt(squares) * unit, WideAxes(shifted, gram, rank), mean
    axes, values, _ = np.linalg.svd(shifted.T, full_matrices=False)
    return values * unit, oriented(axes.T), mean


def _completed(axes: Floats, n_axes: int) -> Floats:
    """Orthonormal rows, and more at right angles to them."""
    others = np.random.default_rng(0).normal(size=(n_axes - len(axes), axes.shape[1]))
    for _ in range(2):  # a draw that lies in their span leaves round-off, which serves next time
        others = np.linalg.qr((others - (others @ axes.T) @ axes).T).Q.T
    return np.vstack([axes, others])


def tall_svd(X: Table, origin: Floats) -> tuple[Floats, Floats, Floats]:
    """The singular values, axes and mean of a tall table, which is never copied."""
    unit = 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        gram, offset = _gram(X, origin, unit)
        safe = _SAFE_SQUARES[0] < np.trace(gram) < _SAFE_SQUARES[1]
    if not safe:
        check_table(X, accept_sparse=True)  # names a NaN or an infinity
        unit = unit_scale(X)
        gram, offset = _gram(X, origin, unit)
    mean = origin + offset * unit
    squares, axes = np.linalg.eigh(gram)
    values, axes = np.sqrt(squares[::-1].clip(0)), axes.T[::-1]
    if squares[0] < _GRAM_RANGE * squares[-1]:
        # Squaring lost the small values. In the axes just found they have columns of their own.
        _, values, turn = np.linalg.svd(_graded_root(_gram(X, mean, unit, axes)[0]))
        axes = turn @ axes
    return values * unit, oriented(axes), mean


def _gram(
    X: Table, origin: Floats, unit: float, axes: Floats | None = None
) -> tuple[Floats, Floats]:
    """The centred columns' inner products and their means about ``origin``, in one pass."""
    n_rows, n_columns = X.shape
    if unit == 1 and axes is None and n_columns <= _NARROW and n_rows * n_columns > _MANY_CELLS:
        lower = np.tril(sum(scatter(block, origin) for block in _blocks(X, 2**17)))
        gram, total = (lower + np.tril(lower, -1).T)[:-1, :-1], lower[-1, :-1]
    else:
        gram, total = np.zeros((n_columns, n_columns)), np.zeros(n_columns)
        for block in _blocks(X, max(2**16, 4 * n_columns**2)):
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


def oriented(axes: Floats) -> Floats:
    """Axes whose largest entry is positive."""
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    return np.ascontiguousarray(axes * np.sign(largest)[:, None])


def centered_product(X: Table, mean: Floats, matrix: Floats) -> Floats:
    """``(X - mean) @ matrix``, a block at a time."""
    product = np.empty((X.shape[0], matrix.shape[1]))
    for rows in row_blocks(X.shape[0], X.shape[1], budget=max(2**17, matrix.size // 4)):
        np.matmul(as_dense(X[rows]) - mean, matrix, out=product[rows])
    return product


def short_svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The thin SVD of a matrix that is no taller than wide, by its Gram matrix if that is safe."""
    squares, left = np.linalg.eigh(matrix @ matrix.T)
    if squares[0] <= _GRAM_RANGE * squares[-1]:
        return np.linalg.svd(matrix, full_matrices=False)
    values, left = np.sqrt(squares[::-1]), left[:, ::-1].copy()
    return left, values, (left / values).T @ matrix


def as_dense(block: Table) -> Floats:
    return np.asarray(block.toarray() if sparse.issparse(block) else block, dtype=np.float64)


def _blocks(X: Table, n_cells: int) -> Iterator[Floats]:
    """Dense runs of rows: small enough for the cache, long enough for a fast product."""
    for rows in row_blocks(X.shape[0], X.shape[1], n_cells):
        yield as_dense(X[rows])
