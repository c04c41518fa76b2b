"""From whatever the caller holds to a `Prepared` table."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import check_choice
from skmanifoldcheck.distances import Metric, check_metric
from skmanifoldcheck.tables import _gaps, _reduction, _scaling
from skmanifoldcheck.tables._anndata import GENES
from skmanifoldcheck.tables._averaging import averaged
from skmanifoldcheck.tables._filling import fill_gaps
from skmanifoldcheck.tables._inputs import measurements_of
from skmanifoldcheck.tables._kinds import are_counts, shared_unit
from skmanifoldcheck.tables._labels import checked_labels
from skmanifoldcheck.tables._maps import aligned_map, key_of, named_maps
from skmanifoldcheck.tables._measurements import Choice, Measurements
from skmanifoldcheck.tables._orientation import doubt_of_orientation
from skmanifoldcheck.tables._origin import Origin, origin_of
from skmanifoldcheck.tables._prepared import MIN_ROWS, Prepared, Source

# Metrics that a shift of the columns leaves alone. The others read the values as they are.
_ON_DIFFERENCES = (
    *("euclidean", "sqeuclidean", "cityblock", "manhattan", "l1", "chebyshev"),
    *("geodesic", "diffusion", "resistance"),
)
_ON_ANGLES = ("cosine", "correlation")
_LARGE_SIDE = 100


def prepare_table(
    X: Any,
    y: Any = None,
    *,
    embedding: Any = None,
    standardize: bool | str = "auto",
    normalize: str | None = "auto",
    metric: Metric = "euclidean",
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    average_by: str | None = None,
) -> Prepared:
    """Choose the columns, mend the gaps and set the scale, as `ManifoldCheck` does first.

    The parameters are those of `ManifoldCheck` and its ``fit``. Nothing passed in is changed.

    Returns
    -------
    Prepared
    """
    if not isinstance(standardize, bool | np.bool_) and standardize != "auto":
        raise ValueError(f"standardize must be 'auto', True or False; got {standardize!r}.")
    if normalize is not None:
        check_choice(normalize, "normalize", ("auto", *_scaling.NORMALIZATIONS))
    check_metric(metric)
    metric = "euclidean" if metric in ("l2", "minkowski") else metric
    maps = named_maps(embedding)
    choice = Choice(
        _names(columns),
        _names(exclude),
        label=y if isinstance(y, str) else None,
        subject=average_by,
        maps=list(filter(None, map(key_of, maps.values()))),
        is_precomputed=metric == "precomputed",
        wants_raw_values=normalize not in ("auto", None),
    )
    origin = origin_of(X)
    table = measurements_of(X, choice)
    _require_rows(table)
    labels = table.labels if y is None or choice.label else y
    checked = None if labels is None else checked_labels(labels, len(table.row_names))
    index = X.index if isinstance(X, pd.DataFrame) else table.row_names
    if table.subjects is not None and not table.is_distances:
        _gaps.leave_out(table, table.subjects.isna().to_numpy(), f"for having no {average_by}")
    if not (origin.is_oriented or origin.is_transposed or table.is_distances or table.kind):
        table.steps += doubt_of_orientation(table.probe(), table.row_names, table.columns)

    constant: list[str] = []
    if table.is_distances:
        settings = _from_distances(table, standardize, normalize, metric)
    else:
        settings, constant = _from_values(table, index, choice, standardize, normalize, metric)
    if not maps and table.maps:
        maps = {str(key): key for key in table.maps}
        table.steps.append(
            f"The verdict is about the map in obsm[{next(iter(maps))!r}]. For another, give its "
            "key to --map, or embedding=."
        )
    embeddings = {name: aligned_map(name, given, table) for name, given in maps.items()}
    positions = np.full(len(table.row_names), -1)
    positions[table.rows] = np.arange(len(table.rows))
    annotations = table.annotations if table.annotations.shape[1] else pd.DataFrame(index=index)
    prepared = Prepared(
        X=table.values,
        columns=tuple(table.columns),
        loadings=table.loadings,
        row_names=np.array(table.row_names[table.rows]),
        positions=positions,
        labels=None if checked is None else checked[table.rows],
        annotations=annotations.iloc[table.rows].reset_index(drop=True),
        embeddings=embeddings,
        steps=(*origin.steps, *table.steps),
        constant_columns=tuple(constant),
        settings=settings,
        source=_source(table, origin, index, getattr(labels, "name", None), positions < 0),
    )
    if table.subjects is not None:
        prepared = averaged(prepared, table.subjects.iloc[table.rows])
        _scaling.center(prepared.X)
        if settings["standardize"] and prepared.loadings is None:
            _scaling.to_unit_variance(prepared.X)
    return prepared


def _names(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else [] if given is None else list(map(str, given))


def _require_rows(table: Measurements) -> None:
    n_rows, n_given = len(table.rows), len(table.row_names)
    if n_rows < MIN_ROWS <= n_given:
        raise ValueError(
            f"Only {n_rows} of {n_given:,} rows can be used. {table.steps[-1]} Fill the gaps, or "
            "use --exclude on the columns with most."
        )
    if n_rows < MIN_ROWS:
        raise ValueError(
            f"The table has too few rows: {n_rows} sample(s), where a check needs {MIN_ROWS}."
        )


def _from_distances(
    table: Measurements, standardize: bool | str, normalize: str | None, metric: Metric
) -> dict[str, Any]:
    if standardize not in ("auto", False) or normalize not in ("auto", None):
        raise ValueError("The table holds distances, which cannot be standardised or normalised.")
    if metric not in ("euclidean", "precomputed"):
        raise ValueError(
            f"The table holds distances already; leave out the metric {metric!r}, or give "
            "--columns '*' to take its columns as measurements."
        )
    _reduction.to_principal_coordinates(table, "precomputed")
    step = (
        "The table was taken as distances between its rows, and turned into principal coordinates."
    )
    undo = " To undo: --columns '*', or columns='*'." * (metric != "precomputed")
    table.steps.append(step + undo)
    if table.subjects is not None:
        _gaps.leave_out(table, table.subjects.isna().to_numpy(), "for having no subject")
    return {"standardize": False, "normalize": None, "metric": "precomputed"}


def _from_values(
    table: Measurements,
    index: pd.Index,
    choice: Choice,
    standardize: bool | str,
    normalize: str | None,
    metric: Metric,
) -> tuple[dict[str, Any], list[str]]:
    """Bring the values to centred coordinates; return the settings and the constant columns."""
    mask = table.variable_columns
    marked = set() if mask is None else set(compress(table.columns, mask))
    has_gaps = _gaps.mark_gaps(table, index[table.rows])
    has_gaps = has_gaps and _gaps.drop_gaps(table, may_drop_columns=not choice.columns)
    _require_rows(table)
    normalize = _normalize(table, normalize, metric)
    _require_rows(table)
    standardize = _settle_scale(table, standardize, normalize, metric)
    if has_gaps:
        fill_gaps(table, standardize)
    is_expression = normalize == "counts" or table.kind == GENES
    is_large = table.is_sparse or (is_expression and min(table.values.shape) > _LARGE_SIDE)
    if is_large and is_expression:
        _reduction.keep_variable_columns(table, marked)
    on_differences = metric in _ON_DIFFERENCES
    may_drop = (on_differences or standardize) and table.loadings is None
    constant = _scaling.drop_constant_columns(table) if may_drop else []
    if standardize:
        _scaling.standardize_columns(table)
    name = metric if isinstance(metric, str) else getattr(metric, "__name__", "custom")
    if is_large and on_differences:
        _reduction.to_components(table)
    if metric != "euclidean":
        _reduction.to_principal_coordinates(table, metric)
        table.steps.append(f"The {name} distances were turned into principal coordinates.")
    elif not (standardize or is_large):
        _scaling.center(table.values)
    return {"standardize": standardize, "normalize": normalize, "metric": name}, constant


def _normalize(table: Measurements, normalize: str | None, metric: Metric) -> str | None:
    why = "."
    if normalize == "auto":
        may_be_counts = metric in _ON_DIFFERENCES + _ON_ANGLES and table.kind in ("", GENES)
        normalize = "counts" if may_be_counts and are_counts(table.probe()) else None
        why = ", as they look raw. To undo: --normalize none, or normalize=None."
    if normalize is not None:
        _scaling.normalize_values(table, normalize)
        table.steps.append(_scaling.NORMALIZATIONS[normalize] + why)
    return normalize


def _settle_scale(
    table: Measurements, standardize: bool | str, normalize: str | None, metric: Metric
) -> bool:
    """Whether to standardise."""
    done, not_done = "Each column was scaled to unit variance", "The columns kept their own scales"
    if standardize != "auto":
        table.steps.append(f"{done if standardize else not_done}.")
        return bool(standardize)
    if metric not in _ON_DIFFERENCES or normalize in ("counts", "clr", "rank"):
        return False
    if kind := table.kind or ("in one unit" if table.is_sparse else shared_unit(table)):
        table.steps.append(
            f"{not_done}, as they seem to be {kind}. To undo: --standardize, or standardize=True."
        )
        return False
    table.steps.append(
        f"{done}, as their units may differ. To undo: --no-standardize, or standardize=False."
    )
    return True


def _source(
    table: Measurements, origin: Origin, index: pd.Index, label_name: Any, lost: np.ndarray
) -> Source:
    is_numbered = bool(origin.name) and index.dtype.kind == "i"
    return Source(
        name=origin.name or None,
        n_rows_left_out=int(lost.sum()),
        columns_left_out=table.left_out,
        label_name=None if label_name is None else str(label_name),
        notes=(*origin.notes, *table.notes),
        rows_left_out=tuple(map(str, table.row_names[lost])),
        row_noun=table.row_noun,
        lines=index.to_numpy()[table.rows] if is_numbered else None,
    )
