"""What a reader should know before trusting the tests or the plot."""

from collections.abc import Iterator

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck._words import listed
from skmanifoldcheck.inference.diagnostics import Finding
from skmanifoldcheck.tables import NO_LABEL

_FEW_ROWS = 50
_MAX_SERIES_ROWS = 50_000
_MIN_STEPS = 20
_LAG = 4
_DRIFT = 0.66  # a random walk has 0.5, and independent rows 1
_N_FOLDS = 5


def few_rows(n_distinct: int) -> Iterator[Finding]:
    if n_distinct < _FEW_ROWS:
        yield Finding(
            "few_rows",
            "There are too few distinct rows to know the shape: a structure that was not found "
            "may still be there.",
            f"The table has {n_distinct} distinct rows; below {_FEW_ROWS} the tests see only the "
            "cleanest loops and clusters.",
            "Measure more rows before concluding that there is no structure.",
        )


def time_series(scores: Floats) -> Iterator[Finding]:
    """A series drifts: in two directions or more, its steps add up, the short as the long.

    Sorting by a column does that to one direction. Sorting by group adds a few jumps, but leaves
    the short steps as long as those to a row further on.
    """
    scores = scores[:_MAX_SERIES_ROWS, :5]
    scores = scores[np.r_[True, np.diff(scores, axis=0).any(axis=1)]]  # a copy takes no step
    if len(scores) <= _MIN_STEPS:
        return
    white = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)[0]
    slowest = white @ np.linalg.svd(np.diff(white, axis=0), full_matrices=False)[2][-2:].T
    slowest = slowest @ [[1, 0, 1, 1], [0, 1, 1, -1]]  # both may share one sorted column's drift
    short, long = (
        np.quantile(np.abs(slowest[lag:] - slowest[:-lag]), [0.25, 0.5, 0.97], axis=0)
        for lag in (1, _LAG)
    )
    ratio = np.divide(short, long, out=np.ones_like(long), where=long > 1e-9).max()
    if ratio < min(_DRIFT, 1 - 3 / np.sqrt(len(scores))):
        yield Finding(
            "time_series",
            "The rows look like a time series: each is much like the one before it.",
            f"The step to the next row is only {ratio:.0%} of the step to the row {_LAG} "
            "further on.",
            "The tests assume independent rows, so their p-values are too small here. Thin the "
            "rows and check that the findings hold.",
        )


def driving_rows(scores: Floats, row_names: np.ndarray, noun: str) -> Iterator[Finding]:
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
    names = listed(row_names[rows], 20)
    plural = "s" * (len(rows) > 1)
    subject = (
        noun.capitalize() + plural if noun in ("row", "line") else f"The row{plural} with {noun}"
    )
    held = " and ".join(f"{shares[:, c].sum():.0%} of PC{c + 1}" for c in np.flatnonzero(driven))
    yield Finding(
        "driving_rows",
        f"{subject} {names} {'drives' if len(rows) == 1 else 'drive'} the picture.",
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
