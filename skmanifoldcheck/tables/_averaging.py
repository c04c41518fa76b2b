"""One row for each subject, where the table has several."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.tables._prepared import MIN_ROWS, NO_LABEL, Prepared


def averaged(prepared: Prepared, subjects: pd.Series) -> Prepared:
    """``subjects`` has a value for each row of ``prepared.X``. The result is yet to be centred."""
    codes, names = pd.factorize(subjects)
    if len(names) < MIN_ROWS:
        raise ValueError(
            f"Averaging by {subjects.name!r} leaves {len(names)} rows; a check needs {MIN_ROWS}."
        )
    labels, annotations = prepared.labels, prepared.annotations
    firsts = np.unique(codes, return_index=True)[1]
    if labels is not None and labels.dtype.kind == "f":
        labels = _means(labels, codes)[:, 0]
    elif labels is not None:
        is_mixed = np.bincount(codes, labels != labels[firsts][codes]) > 0
        labels = np.where(is_mixed, NO_LABEL, labels[firsts])
    if annotations.shape[1]:
        is_shared = annotations.groupby(codes).nunique().max() <= 1
        annotations = annotations.loc[:, is_shared]
    step = f"The {len(codes):,} rows were averaged by {subjects.name} into {len(names):,}."
    return replace(
        _with_means(prepared, codes),
        row_names=np.array(names),
        positions=np.where(prepared.positions < 0, -1, codes[prepared.positions]),
        labels=labels,
        annotations=annotations.iloc[firsts].reset_index(drop=True),
        embeddings={name: _means(Y, codes) for name, Y in prepared.embeddings.items()},
        steps=(*prepared.steps, step),
        source=replace(
            prepared.source,
            row_noun=str(subjects.name),
            lines=None if prepared.source.lines is None else prepared.source.lines[firsts],
        ),
    )


def _with_means(prepared: Prepared, codes: Indices) -> Prepared:
    """A column that every subject runs through alike, such as the visit, becomes constant."""
    means = _means(prepared.X, codes)
    if prepared.loadings is not None:
        return replace(prepared, X=means)
    varying = np.ptp(means, axis=0) > 1e-9 * np.ptp(prepared.X, axis=0)
    if varying.sum() < 2:
        raise ValueError(f"A 2-D plot needs two columns whose averages vary; {varying.sum()} do.")
    return replace(
        prepared,
        X=means.compress(varying, axis=1),
        columns=tuple(compress(prepared.columns, varying)),
        constant_columns=(*prepared.constant_columns, *compress(prepared.columns, ~varying)),
    )


def _means(values: Floats, codes: Indices) -> Floats:
    means = pd.DataFrame(values, copy=False).groupby(codes).mean()
    return np.array(means, dtype=float, order="C")
