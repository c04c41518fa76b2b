"""What a reader should know before trusting the tests or the plot."""

from collections.abc import Iterator

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference import Finding
from skmanifoldcheck.report._table import NO_LABEL

_FEW_ROWS = 50
_MAX_SERIES_ROWS = 50_000
_MIN_STEPS = 20
_N_FOLDS = 5


def few_rows(n_distinct: int) -> Iterator[Finding]:
    if n_distinct < _FEW_ROWS:
        yield Finding(
            "few_rows",
            "There are too few rows to know the shape: a structure that was not found may still "
            "be there.",
            f"The table has {n_distinct} distinct rows; below {_FEW_ROWS} the tests see only the "
            "cleanest loops and clusters.",
            "Measure more rows before concluding that there is no structure.",
        )


def time_series(scores: Floats, clusters: Indices) -> Iterator[Finding]:
    """Steps to the next row are shorter than steps further on, in two directions or more.

    Sorting by a column does that to one direction, and sorting by group to none.
    """
    scores, clusters = scores[:_MAX_SERIES_ROWS, :5], clusters[:_MAX_SERIES_ROWS]
    lag = max(5, len(scores) // 20)
    near = _steps(scores, clusters, 1)
    # Several lags, since any one of them may be the series' period.
    far = np.vstack([_steps(scores, clusters, round(lag * share)) for share in (0.7, 1, 1.2)])
    if min(len(near), len(far)) < _MIN_STEPS:
        return
    # Directions along which both kinds of step are uncorrelated.
    whitening = np.linalg.pinv(np.linalg.qr(far, mode="r"))
    directions = whitening @ np.linalg.svd(near @ whitening, full_matrices=False)[2].T
    short, long = (np.median(np.abs(steps @ directions), axis=0) for steps in (near, far))
    ratio = np.sort(np.divide(short, long, out=np.ones_like(long), where=long > 1e-9))[1]
    if ratio < min(0.7, 1 - 4 / np.sqrt(len(near))):
        yield Finding(
            "time_series",
            "The rows look like a time series: each is much like the one before it.",
            f"The step to the next row is only {ratio:.0%} of the step to a row about {lag:,} "
            "further on.",
            "The tests assume independent rows, so their p-values are too small here. Thin the "
            "rows and check that the findings hold.",
        )


def _steps(scores: Floats, clusters: Indices, lag: int) -> Floats:
    """The moves to the row ``lag`` further on, unless it is a copy or in another cluster."""
    steps = scores[lag:] - scores[:-lag]
    return steps[(clusters[lag:] == clusters[:-lag]) & steps.any(axis=1)]


def driving_rows(scores: Floats, row_names: np.ndarray) -> Iterator[Finding]:
    """A few far-out rows that hold much of the variance of a plotted component."""
    plotted = scores[:, :2]
    offsets = np.abs(plotted - np.median(plotted, axis=0))
    far_out = offsets > 5 * np.quantile(offsets, 0.68, axis=0)
    shares = plotted**2 / np.maximum((plotted**2).sum(axis=0), np.finfo(float).tiny)
    shares *= far_out & (shares > 0.05)
    driven = shares.sum(axis=0) > 0.25
    if not driven.any():
        return
    influence = shares[:, driven].max(axis=1)
    rows = np.argsort(-influence, kind="stable")[: np.count_nonzero(influence)]
    names = ", ".join(map(str, row_names[rows]))
    held = " and ".join(f"{shares[:, c].sum():.0%} of PC{c + 1}" for c in np.flatnonzero(driven))
    yield Finding(
        "driving_rows",
        f"Row {names} drives the picture."
        if len(rows) == 1
        else f"Rows {names} drive the picture.",
        f"{'It accounts' if len(rows) == 1 else 'They account'} for {held}.",
        "Check for a mistake in the measurements, and run the analysis again without "
        f"{'it' if len(rows) == 1 else 'them'}.",
        tuple(rows.tolist()),
    )


def groups_elsewhere(scores: Floats, labels: np.ndarray) -> Iterator[Finding]:
    """Held-out rows are told apart better from more components than from the plotted two."""
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    usable = (sizes[codes] >= _N_FOLDS) & (labels != NO_LABEL)
    scores, codes = scores[usable, : max(3, usable.sum() // 5)], codes[usable]
    if len(np.unique(codes)) < 2 or scores.shape[1] < 3:
        return
    plotted, wider = (_recognised(scores[:, :n], codes) for n in (2, None))
    gained, lost = np.sum(wider & ~plotted), np.sum(plotted & ~wider)
    weights = 1 / np.bincount(codes)[codes]
    before, after = (np.average(right, weights=weights) for right in (plotted, wider))
    if after - before > 0.05 and gained - lost > 3 * np.sqrt(gained + lost):  # McNemar
        first, second = np.add(telling_components(scores, codes), 1)
        yield Finding(
            "groups_elsewhere",
            "The labelled groups differ in ways that the plot does not show.",
            f"A linear rule names the group of {before:.0%} of held-out rows from the two plotted "
            f"components, and of {after:.0%} from the first {scores.shape[1]}.",
            f"Plot PC{first} against PC{second}, or use discriminant analysis.",
        )


def telling_components(scores: Floats, labels: np.ndarray) -> tuple[int, int]:
    """Two components on which the groups differ most, at least one of them not plotted."""
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), scores.shape[1]))
    np.add.at(sums, codes, scores - scores.mean(axis=0))
    explained = (sums**2 / sizes[:, None]).sum(axis=0) / scores.var(axis=0)
    unplotted = 2 + int(explained[2:].argmax())
    explained[unplotted] = -1
    first, second = sorted((unplotted, int(explained.argmax())))
    return first, second


def _recognised(scores: Floats, codes: Indices) -> np.ndarray:
    n_groups = len(np.unique(codes))
    rule = LinearDiscriminantAnalysis(solver="lsqr", priors=np.full(n_groups, 1 / n_groups))
    folds = StratifiedKFold(_N_FOLDS, shuffle=True, random_state=0)
    return cross_val_predict(rule, scores / scores.std(axis=0), codes, cv=folds) == codes
