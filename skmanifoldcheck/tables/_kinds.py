"""Telling from the values themselves whether they are counts, or share one unit."""

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.tables._measurements import Measurements
from skmanifoldcheck.tables._roles import is_score_name

_MANY_COLUMNS = 20
_VERY_MANY_COLUMNS = 200
_SAME_UNIT = 4  # the factor within which the ranges of columns in one unit lie


def are_counts(probe: Floats) -> bool:
    """Many columns of whole numbers, from near 0 to no ceiling, as varied as Poisson counts."""
    X = _varying(probe)
    n_columns = X.shape[1]
    if n_columns < _MANY_COLUMNS or not 0 <= X.min() < 100 or X.max() > 2**53 or (X % 1).any():
        return False
    is_dispersed = np.mean(X.var(axis=0, ddof=1) >= 0.7 * X.mean(axis=0)) >= 0.9
    is_wide = n_columns >= 50 or np.mean(X == 0) >= 0.1
    has_depth = n_columns >= _VERY_MANY_COLUMNS or X.any(axis=1).mean() >= 0.95
    return bool(is_dispersed and is_wide and has_depth and not _has_ceiling(X))


def shared_unit(table: Measurements) -> str:
    """What the columns are, if they seem to share a unit; else an empty string."""
    X = _varying(table.probe())
    if all(map(is_score_name, table.columns)) or _are_scores(X, table.values):
        return "component scores or an embedding"
    return "in one unit" * _have_one_range(X)


def _varying(probe: Floats) -> Floats:
    """The columns that vary, with each gap at its column's middle."""
    low, high = np.fmin.reduce(probe), np.fmax.reduce(probe)
    X = probe[:, low < high]
    if np.isnan(X).any():
        X = np.where(np.isnan(X), np.nanquantile(X, 0.5, axis=0, method="lower"), X)
    return X


def _has_ceiling(X: Floats) -> bool:
    """Pixels and ratings crowd up to their largest value, whereas counts thin out in a tail."""
    return bool(X.max() == 255 and np.mean(X.max(axis=0) == 255) > 0.05) or bool(
        np.quantile(X[X > 0], 0.99) >= 0.75 * X.max()
    )


def _are_scores(X: Floats, values: Floats) -> bool:
    """Centred and uncorrelated: exactly, or nearly and with falling spreads, as in a subset."""
    n_rows, n_columns = X.shape
    if not 2 <= n_columns <= min(n_rows, 1000):
        return False
    sizes = np.abs(X).max(axis=0)
    X = X / sizes
    spreads = X.std(axis=0)
    if np.quantile(np.abs(X.mean(axis=0)) / spreads, 0.9) > 1 or sizes.max() / 1e6 > sizes.min():
        return False
    spreads *= sizes / sizes.max()
    cosines = np.abs(np.corrcoef(X.T)[np.triu_indices(n_columns, 1)])
    trend = np.corrcoef(np.arange(n_columns), spreads.argsort().argsort())[0, 1]
    is_scree = n_columns >= 8 and trend < -0.9 and spreads.max() < 100 * spreads.min()
    if is_scree and np.median(cosines) < 0.2 + 1 / np.sqrt(n_rows):
        return True
    with np.errstate(all="ignore"):
        gram = values.T @ values
        norms = np.sqrt(gram.diagonal())
        products = np.abs(gram / np.outer(norms, norms))[np.triu_indices(len(gram), 1)]
        offsets = np.abs(values.sum(axis=0)) / norms / np.sqrt(len(values))
    # A tenth of what chance gives to independent columns.
    return bool(np.r_[products, offsets].max() < 0.1 / np.sqrt(len(values)))


def _have_one_range(X: Floats) -> bool:
    """No column spans far more than is usual, nor far less unless it rests at a common floor."""
    n_columns = X.shape[1]
    if n_columns < 3:
        return False
    low, high = X.min(axis=0) / 2, X.max(axis=0) / 2
    ranges = high - low
    resting = np.mean(X.min() == X, axis=0) > 0.5  # a picture's border, or a rare species
    busy = ~resting if np.mean(~resting) > 0.1 else np.ones(n_columns, dtype=bool)
    usual = np.median(ranges[busy])
    none_larger = ranges.max() / _SAME_UNIT <= usual
    if n_columns >= _VERY_MANY_COLUMNS:
        sizes = np.maximum(high, -low)
        return bool(none_larger or sizes.max() / 10 <= np.median(sizes[busy]))
    none_smaller = (ranges[busy] >= usual / _SAME_UNIT).all()
    share_bounds = np.mean((low == low.min()) & (high == high.max())) >= 0.5
    return bool(none_larger and none_smaller and (n_columns >= _MANY_COLUMNS or share_bounds))
