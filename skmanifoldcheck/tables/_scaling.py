"""Normalising and standardising the values, in place where they are dense."""

import numpy as np
from sklearn.utils.sparsefuncs import mean_variance_axis

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, precision_of, unit_scale
from skmanifoldcheck.tables._gaps import leave_out
from skmanifoldcheck.tables._measurements import Measurements, with_data

NORMALIZATIONS = {
    "log": "The values were logged",
    "counts": "The counts were scaled to the median row total and logged",
    "rank": "Each column was replaced by its ranks",
    "clr": "Each row was replaced by its centred log-ratios",
}


def normalize_values(table: Measurements, how: str) -> None:
    """Gaps stay gaps."""
    if table.is_sparse:
        if how in ("rank", "clr"):
            raise ValueError(
                f"normalize={how!r} would make this large matrix dense; use 'counts' or 'log'."
            )
        table.values = with_data(table.values, table.values.data.copy())
    if how != "rank":
        _require_unsigned(table, how)
    if how in ("counts", "clr"):
        leave_out(table, _totals(table) == 0, "for holding only zeros")
    values = table.values
    if how == "rank":
        _rank(values)
    elif how == "counts":
        totals = _totals(table)
        _scale_rows(table, np.median(totals) / totals)
        _log(values.data if table.is_sparse else values, has_zeros=True)
    else:
        _log(values.data if table.is_sparse else values, has_zeros=table.is_sparse)
    if how == "clr":
        for block in row_blocks(*values.shape):
            values[block] -= np.nanmean(values[block], axis=1, keepdims=True)


def _require_unsigned(table: Measurements, how: str) -> None:
    values = table.values
    negative = values.indices[values.data < 0] if table.is_sparse else np.nonzero(values < 0)[1]
    if len(negative):
        raise ValueError(
            f"Column {table.columns[negative[0]]!r} has negative values, which have no "
            f"logarithm for normalize={how!r}; leave it out with --exclude, or use 'rank'."
        )


def _totals(table: Measurements) -> Floats:
    values = table.values
    if table.is_sparse:
        return values.sum(axis=1).astype(float)
    return np.concatenate([np.nansum(values[block], axis=1) for block in row_blocks(*values.shape)])


def _scale_rows(table: Measurements, factors: Floats) -> None:
    values = table.values
    if not table.is_sparse:
        values *= factors[:, None]
        return
    for block in row_blocks(len(factors), values.nnz // len(factors)):
        ends = values.indptr[block.start : block.stop + 1]
        values.data[ends[0] : ends[-1]] *= np.repeat(factors[block], np.diff(ends))


def _log(values: np.ndarray, has_zeros: bool) -> None:
    """The logarithm; with zeros, of 1 + x, where proportions are in units of their least."""
    if not has_zeros and np.fmin.reduce(values, axis=None) > 0:
        np.log(values, out=values)
        return
    if np.fmax.reduce(values, axis=None) <= 1:
        values /= values.min(where=values > 0, initial=1)
    np.log1p(values, out=values)


def _rank(values: Floats) -> None:
    """Mid-ranks from 0 to 1, so that a column with gaps spans the same range."""
    from scipy.stats import rankdata

    for column in values.T:
        known = ~np.isnan(column)
        column[known] = (rankdata(column[known]) - 0.5) / known.sum()


def drop_constant_columns(table: Measurements) -> list[str]:
    """Drop and name the columns whose values differ by no more than round-off."""
    values = table.values
    if table.is_sparse:
        varying = mean_variance_axis(values, axis=0)[1] > 0
    else:
        low, high = values.min(axis=0) / 2, values.max(axis=0) / 2
        varying = high - low > 2 * precision_of(values) * np.maximum(high, -low)
    if varying.sum() < 2:
        raise ValueError(
            f"A 2-D plot needs two columns that vary; this table has {varying.sum()} "
            "feature(s) that do."
        )
    names = [table.columns[j] for j in np.flatnonzero(~varying)]
    table.keep_columns(varying, None)
    return names


def center(values: Floats) -> None:
    """In place; accurate far from the origin."""
    if (unit := unit_scale(values)) > 1e290:  # sums would overflow
        values /= unit / 1e150
    values -= values[0].copy()
    values -= values.mean(axis=0)


def standardize_columns(table: Measurements) -> None:
    """Unit variance. Dense columns are centred too."""
    values = table.values
    if table.is_sparse:
        spreads = np.sqrt(mean_variance_axis(values, axis=0)[1])
        table.values = with_data(values, values.data / spreads[values.indices])
        return
    center(values)
    to_unit_variance(values)


def to_unit_variance(values: Floats) -> None:
    """In place, for centred columns."""
    squares = np.einsum("ij,ij->j", values, values)
    if not ((squares > 1e-200) & (squares < 1e200)).all():
        values /= np.where(values.any(axis=0), np.ptp(values, axis=0), 1)
        squares = np.einsum("ij,ij->j", values, values)
    values /= np.where(squares > 0, np.sqrt(squares / len(values)), 1)
