"""From a prepared table to its report."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from tqdm import tqdm

from skmanifoldcheck._parallel import serial_blas
from skmanifoldcheck._rows import wild_rows
from skmanifoldcheck._validation import Floats, Seed
from skmanifoldcheck.dimension import MultiscaleID, compute_spectrum
from skmanifoldcheck.distances import MAX_COLUMNS
from skmanifoldcheck.inference.diagnostics import MIN_ROWS, analyse_table, checked_map, judge
from skmanifoldcheck.report._report import Report
from skmanifoldcheck.tables import Prepared

_MAX_COMPONENTS = 20


def analyse(
    prepared: Prepared,
    *,
    alpha: float = 0.05,
    dimension_estimator: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Report:
    """Test the table's shape once, judge its maps, and read its dimension."""
    if dimension_estimator is not None and not hasattr(dimension_estimator, "fit"):
        raise ValueError("dimension_estimator must be an estimator, such as TwoNNID().")
    table = prepared.X
    maps = {
        name: checked_map(Y, len(table), f"The map {name!r}")
        for name, Y in prepared.embeddings.items()
    }
    with tqdm(total=3, disable=not progress, leave=False, unit="step") as bar:
        bar.set_description("Testing the shape")
        spectrum = compute_spectrum(table)
        if spectrum.n_distinct < MIN_ROWS:
            farthest = prepared.row_names[np.abs(table).max(axis=1).argmax()]
            raise ValueError(
                f"A check needs {MIN_ROWS} distinct rows, and this table has {spectrum.n_distinct} "
                f"at the scale of row {farthest}, its farthest; give more rows, or drop that one "
                "if it holds a fill value."
            )
        rank = min(spectrum.numerical_rank, _MAX_COMPONENTS)
        scores = np.pad(spectrum.project(table, rank), ((0, 0), (0, rank == 1)))
        is_wide = table.shape[1] > len(table) and rank > 1
        fewer = spectrum.isometric_rows(table) if is_wide else table
        # Leading components depend on the distances alone, and so can be taken from fewer columns.
        is_alike = is_wide and fewer.shape[1] > MAX_COLUMNS and not wild_rows(fewer).any()
        reference = analyse_table(
            fewer if is_alike else table,
            metric="euclidean",
            alpha=alpha,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        reference = replace(reference, X=fewer)
        bar.update()

        bar.set_description("Judging the map")
        maps = maps or {prepared.plot_name: scores[:, :2]}
        checks = {name: judge(reference, Y) for name, Y in maps.items()}
        bar.update()

        bar.set_description("Reading the dimension")
        if dimension_estimator is None:
            with serial_blas:
                estimator = MultiscaleID(n_jobs=n_jobs).fit(reference.sample.coordinates)
        else:
            estimator = _fitted(dimension_estimator, table)
    return Report(
        prepared=prepared,
        reference=reference,
        checks=checks,
        dimension=float(estimator.dimension_),
        dimension_estimator=estimator,
        spectrum=spectrum,
        scores=scores,
        source=prepared.source,
    )


def _fitted(dimension_estimator: Any, table: Floats) -> Any:
    estimator = clone(dimension_estimator, safe=False)
    estimator.fit(table)
    if np.ndim(getattr(estimator, "dimension_", [])) != 0:
        raise ValueError(
            "dimension_estimator must have one number in dimension_ once it is fitted; "
            f"{type(estimator).__name__} does not."
        )
    return estimator
