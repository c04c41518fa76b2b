"""Checks of tables and parameters, shared by every estimator and function."""

import math
from collections.abc import Callable, Collection
from functools import wraps
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import validate_data

from skmanifoldcheck._parallel import worker_count

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Table: TypeAlias = Any  # an array, a frame, nested lists or a sparse matrix
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
Fit = TypeVar("Fit", bound=Callable[..., Any])

_PROBES = np.random.default_rng(0).random(64)  # shares of the way down a table


def check_table(
    X: Table, *, name: str = "X", min_rows: int = 1, accept_sparse: bool = False
) -> Table:
    """Return X as a finite, C-ordered float64 array, or as CSR if it is sparse and may be."""
    table = _converted(X, name, min_rows, accept_sparse, np.float64)
    _check_finite(table, name)
    return table


def validate_table(
    estimator: BaseEstimator,
    X: Table,
    *,
    reset: bool = True,
    min_rows: int = 1,
    accept_sparse: bool = False,
    keep_float32: bool = False,
    finite: bool = True,
) -> Table:
    """As `check_table`, and record (``reset``) or compare the estimator's columns.

    Without ``finite``, the caller must notice NaN and infinity in its own pass over the table.
    """
    worker_count(getattr(estimator, "n_jobs", None))
    # A frame's names are compared first, since a misnamed column often comes filled with NaN.
    named = hasattr(X, "columns")
    if named:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    dtype = (np.float64, np.float32) if keep_float32 else np.float64
    table = _converted(X, "X", min_rows, accept_sparse, dtype)
    if finite:
        _check_finite(table, "X")
    if not named:
        validate_data(estimator, table, reset=reset, skip_check_array=True)
    return table


def dense_table(X: Table, job: str) -> Floats:
    """X as an array, for a job that cannot work on a sparse matrix."""
    if not sparse.issparse(X):
        return X
    way_out = "reduce it with TruncatedSVD, or call toarray() if it fits in memory"
    check_size(X.shape[0] * X.shape[1], 2**27, f"On sparse input, {job}", way_out, unit="cells")
    return X.toarray()


def all_or_nothing(fit: Fit) -> Fit:
    """Make a fit that fails or is interrupted leave the estimator as it was."""

    @wraps(fit)
    def guarded(self: BaseEstimator, *args: Any, **kwargs: Any) -> Any:
        before = vars(self).copy()
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Fit, guarded)


def _converted(X: Table, name: str, min_rows: int, accept_sparse: bool, dtype: Any) -> Table:
    if (
        type(X) is np.ndarray
        and X.dtype == np.float64
        and X.ndim == 2
        and X.size
        and len(X) >= min_rows
    ):
        return np.ascontiguousarray(X)  # scikit-learn's checks would outlast a small fit
    if np.ma.isMaskedArray(X) and np.ma.is_masked(X):  # conversion would drop the mask
        row = np.argwhere(X.mask)[0, 0]
        raise ValueError(f"{name} has a masked value in row {row}; drop or impute it.")
    try:
        X = check_array(
            X,
            input_name=name,
            dtype=dtype,
            order="C",
            accept_sparse="csr" if accept_sparse else False,
            ensure_all_finite=False,
            ensure_min_samples=min_rows,
        )
    except (TypeError, ValueError) as error:
        for column in getattr(X, "columns", ()):
            if np.asarray(X[column]).dtype.kind in "OUMm":
                message = f"Column {column!r} of {name} is not numeric; drop or encode it."
                raise ValueError(message) from error
        raise
    if sparse.issparse(X) and not X.has_canonical_format:
        X = X.copy()  # scipy would otherwise tidy the caller's matrix in place
        X.sum_duplicates()
    return X


def _check_finite(X: Table, name: str) -> None:
    with np.errstate(all="ignore"):
        if np.isfinite(X.sum()):
            return
        suspects = np.flatnonzero(~np.isfinite(X @ np.full(X.shape[1], 0.5 / X.shape[1])))
    if suspects.size:  # or else only the sum overflowed
        row = X[suspects[:1]]
        values = (row.toarray() if sparse.issparse(row) else row)[0]
        column = np.isfinite(values).argmin()
        kind = "NaN" if np.isnan(values[column]) else "infinity"
        raise ValueError(
            f"{name} contains {kind} in row {suspects[0]}, column {column}; drop or impute it."
        )


def check_number(
    value: Any,
    name: str,
    *,
    integer: bool = False,
    low: float = -np.inf,
    high: float = np.inf,
    strict: bool = False,
) -> None:
    """Require a finite number from ``low`` to ``high``; ``strict`` excludes both ends."""
    number: Any = value
    if (
        isinstance(value, Integral if integer else Real)
        and not isinstance(value, bool)
        and -np.inf < number < np.inf
        and (low < number < high if strict else low <= number <= high)
    ):
        return
    words = ("above", "below") if strict else ("at least", "at most")
    bounds = [f" {w} {b:.10g}" for w, b in zip(words, (low, high), strict=True) if np.isfinite(b)]
    kind = "an integer" if integer else "a number"
    raise ValueError(f"{name} must be {kind}{' and'.join(bounds)}; got {value!r}.")


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    """Require one of a few words."""
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_size(size: int, limit: int, job: str, way_out: str, *, unit: str = "rows") -> None:
    """Refuse a job that is past its stated limit, and name the way out."""
    if size > limit:
        raise ValueError(f"{job} takes at most {limit:,} {unit}, not {size:,}; {way_out}.")


def child_seeds(random_state: Seed, n: int) -> list[int]:
    """One seed for each of ``n`` draws, so that no result depends on who runs the draw."""
    if isinstance(random_state, np.random.Generator):
        return random_state.integers(2**31 - 1, size=n).tolist()
    if not isinstance(random_state, np.random.RandomState | None):
        check_number(random_state, "random_state", integer=True, low=0, high=2**32 - 1)
    return check_random_state(random_state).randint(2**31 - 1, size=n).tolist()


def make_rng(random_state: Seed) -> np.random.Generator:
    """A generator from any spelling of ``random_state``."""
    return np.random.default_rng(child_seeds(random_state, 1)[0])


def unit_scale(X: Table) -> float:
    """A power of two near the largest magnitude in X.

    Dividing by it is exact, and keeps squares from overflowing or vanishing.
    """
    return math.ldexp(1.0, math.frexp(max(X.max(), -X.min()))[1] - 1)


def centered(X: Floats) -> Floats:
    """A copy of X with zero column means: accurate far from the origin, exact on constants."""
    shifted = X - X[0]
    shifted -= shifted.mean(axis=0)
    return shifted


def precision_of(X: Table) -> float:
    """The relative round-off of X's numbers: fractions that all fit float32 were stored in it."""
    n_rows = X.shape[0]
    rows = X if n_rows <= len(_PROBES) else X[(_PROBES * n_rows).astype(np.intp)]
    probe = rows.data if sparse.issparse(rows) else rows
    with np.errstate(over="ignore"):
        single = np.all(probe == probe.astype(np.float32)) and np.any(probe % 1)
    return float(np.finfo(np.float32 if single else np.float64).eps)
