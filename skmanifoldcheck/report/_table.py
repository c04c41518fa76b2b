"""Preparing the caller's table, row names and labels."""

from typing import Any

import numpy as np
from sklearn.utils import column_or_1d

from skmanifoldcheck._validation import Floats, centered, precision_of

NO_LABEL = "(no label)"
_MAX_GROUPS = 30  # numbers with more levels than this are a quantity


def varying_columns(X: Floats) -> np.ndarray:
    """The columns whose values differ by more than round-off."""
    low, high = X.min(axis=0), X.max(axis=0)
    return high - low > 2 * precision_of(X) * np.maximum(high, -low)


def prepared(X: Floats, varying: np.ndarray, standardize: bool) -> Floats:
    """The varying columns, centred and perhaps scaled to unit variance."""
    table = centered(X if varying.all() else X.compress(varying, axis=1))
    if standardize:
        table /= np.ptp(table, axis=0)  # keeps the squares in range
        table /= np.sqrt(np.einsum("ij,ij->j", table, table) / len(table))
    return table


def row_names(X: Any, n_rows: int) -> np.ndarray:
    """A pandas frame's index, or else the row numbers."""
    return np.array(X.index) if hasattr(X, "iloc") else np.arange(n_rows)


def checked_labels(y: Any, n_rows: int) -> np.ndarray | None:
    """The labels as text, or as floats if they are a quantity."""
    if y is None:
        return None
    labels = column_or_1d(np.asarray(y))
    if len(labels) != n_rows:
        raise ValueError(f"There are {len(labels):,} labels for {n_rows:,} rows.")
    if labels.dtype.kind in "iuf" and len(np.unique(labels)) > _MAX_GROUPS:
        return labels.astype(float)
    texts = labels.astype(str)
    return np.where(np.isin(texts, ("None", "nan", "<NA>", "")), NO_LABEL, texts)
