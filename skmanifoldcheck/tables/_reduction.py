"""From many columns, or from distances, to a few Euclidean coordinates."""

import math

import numpy as np
from sklearn.utils.sparsefuncs import mean_variance_axis

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances import Metric, euclidean_coordinates, principal_components
from skmanifoldcheck.tables._measurements import Measurements
from skmanifoldcheck.tables._scaling import center

N_COMPONENTS = 50
_N_VARIABLE = 2000
_N_FITTED_ROWS = 2000
_MAX_DENSE_CELLS = 25_000_000


def keep_variable_columns(table: Measurements, marked: set[str]) -> None:
    """The genes that were marked as highly variable, or else those of largest variance."""
    values, n_columns = table.values, len(table.columns)
    kept = np.array([name in marked for name in table.columns])
    which = "marked as highly variable"
    if kept.sum() < 2:
        if table.is_sparse:
            variances = mean_variance_axis(values, axis=0)[1]
        else:
            variances = (
                np.einsum("ij,ij->j", values, values) / len(values) - values.mean(axis=0) ** 2
            )
        kept, which = variances >= np.sort(variances)[-_N_VARIABLE:][0], "of largest variance"
    if not kept.all():
        table.keep_columns(kept, None)
        table.steps.append(f"Of {n_columns:,} columns, the {kept.sum():,} {which} were used.")


def to_components(table: Measurements) -> None:
    _replace_values(table, principal_components(table.values, N_COMPONENTS))
    table.steps.append(
        f"The {len(table.columns):,} columns were reduced to {table.values.shape[1]} principal "
        "components. For another reduction, pass its scores."
    )


def to_principal_coordinates(table: Measurements, metric: Metric) -> None:
    values = table.values
    if table.is_sparse:  # most metrics need dense rows
        fits = math.prod(values.shape) <= _MAX_DENSE_CELLS
        values = values.astype(float).toarray() if fits else values.astype(float)
    _replace_values(table, euclidean_coordinates(values, metric))


def _replace_values(table: Measurements, scores: Floats) -> None:
    """The loadings are the regression of the columns on the scores."""
    scores = np.ascontiguousarray(np.pad(scores, ((0, 0), (0, scores.shape[1] < 2))), dtype=float)
    center(scores)
    if table.is_distances:
        table.loadings = np.zeros((scores.shape[1], 0))
    else:
        rows = sample_rows(len(scores), _N_FITTED_ROWS)
        fitted = np.linalg.pinv(scores[rows] - scores[rows].mean(axis=0)) @ table.values[rows]
        table.loadings = fitted if table.loadings is None else fitted @ table.loadings
    table.values = scores
