"""The measurements in any kind of input."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import squareform
from sklearn.utils import check_array

from skmanifoldcheck.tables._anndata import anndata_measurements
from skmanifoldcheck.tables._distances import as_distances
from skmanifoldcheck.tables._frames import frame_measurements
from skmanifoldcheck.tables._measurements import Choice, Measurements, own_values
from skmanifoldcheck.tables._origin import is_anndata, origin_of
from skmanifoldcheck.tables._prepared import MIN_ROWS


def measurements_of(X: Any, choice: Choice) -> Measurements:
    """A frame's columns are given roles. Every column of a matrix is measured."""
    if is_anndata(X):
        table = anndata_measurements(X, choice)
    elif (frame := _as_frame(X)) is not None:
        return frame_measurements(frame, choice, origin_of(X))
    else:
        table = _matrix_measurements(X, choice)
    n_rows, n_columns = table.values.shape
    if choice.is_precomputed or (MIN_ROWS <= n_rows == n_columns and not choice.columns):
        if table.is_sparse and choice.is_precomputed:
            raise ValueError("Precomputed distances must be dense, with a value for every pair.")
        if not table.is_sparse:
            square = as_distances(table.values, told=choice.is_precomputed, strict=False)
            if square is not None:
                table.values, table.columns, table.is_distances = square, [], True
    return table


def _as_frame(X: Any) -> pd.DataFrame | None:
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "to_pandas") and hasattr(X, "schema"):  # polars and pyarrow
        return X.to_pandas()
    if isinstance(X, list | tuple | np.ndarray):
        array = np.asarray(X)
        if array.dtype.names or (array.dtype.kind in "OU" and array.ndim == 2):
            return pd.DataFrame(X).infer_objects()
    return None


def _matrix_measurements(X: Any, choice: Choice) -> Measurements:
    names = [choice.label, choice.subject, *choice.maps]
    if (name := next(filter(None, names), None)) is not None:
        raise ValueError(
            f"X has no names among which to find {name!r}; pass the values themselves."
        )
    if choice.is_precomputed and not sparse.issparse(X) and np.ndim(X) == 1:
        X = squareform(X, checks=False)
    matrix = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    values = own_values(X if np.ma.isMaskedArray(X) else matrix)
    n_rows, n_columns = values.shape
    table = Measurements(values, [f"x{j}" for j in range(n_columns)], pd.RangeIndex(n_rows))
    table.choose_columns(choice)
    return table
