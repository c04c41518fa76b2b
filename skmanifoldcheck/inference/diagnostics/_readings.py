"""What may be read off a map: its groups, its neighbours, its distances and its densities."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.inference.diagnostics._reference import Reference
from skmanifoldcheck.metrics import trustworthiness

READINGS = {
    "groups": "groups",
    "neighbors": "neighbours",
    "distances": "distances",
    "density": "densities",
}
"""Each reading, and its name in a sentence."""

FAITHFUL = 0.95
MISPLACED = 0.8  # a row placed at random has 0.5
_N_NEIGHBORS = 10
_MAX_SCORED_ROWS = 20_000
_MAX_PAIRED_ROWS = 250
_MIN_ROWS = 20  # for a rank correlation to say anything
_TRUE_DISTANCES = 0.9
_TRUE_DENSITY = 0.7  # lower, as a row's density is a noisy thing


class Reading(NamedTuple):
    score: float
    trusted: bool | None
    sentence: str


def row_trustworthiness(reference: Reference, Y: Floats) -> Floats:
    """Each row's score among distinct rows, which its copies share; NaN if it was not scored."""
    sample = reference.sample
    places = reference.distinct[np.isfinite(Y[sample.rows[reference.distinct], 0])]
    places = places[:_MAX_SCORED_ROWS]
    rows, scores = sample.rows[places], np.full(len(sample.rows) + 1, np.nan)
    scores[places] = 1.0  # two rows cannot be put in a wrong order
    if len(rows) > 2:
        scores[places] = trustworthiness(
            reference.restricted(rows),
            Y[rows],
            n_neighbors=int(np.clip(len(rows) // 4, 1, _N_NEIGHBORS)),
            metric=reference.metric,
            per_row=True,
            n_jobs=reference.n_jobs,
        )
    return scores[sample.stand_ins]  # a wild row has -1, and gets the last


def read_neighbors(score: float) -> Reading:
    if score >= FAITHFUL:
        return Reading(score, True, "Rows that are neighbours in the plot are close in the data.")
    how_many = "Many" if score >= MISPLACED else "Most"
    return Reading(
        score, False, f"{how_many} neighbours in the plot are not neighbours in the data."
    )


def read_distances(reference: Reference, Y: Floats) -> Reading:
    rows = reference.sample.rows[reference.distinct[:_MAX_PAIRED_ROWS]]
    return _by_correlation(
        pdist(reference.sample.coordinates[rows]),
        pdist(Y[rows]),
        _TRUE_DISTANCES,
        "Rows that lie farther apart in the plot are farther apart in the data.",
        "How far apart things lie in the plot is a poor guide to the data.",
        "The distances are too few or too alike to compare.",
    )


def read_density(reference: Reference, Y: Floats) -> Reading:
    """Crowding is the mean distance to the nearest rows, in the data and in the map."""
    in_data, plane = reference.neighbors.distances, Y[reference.rows]
    if reference.is_mostly_copies:
        return Reading(np.nan, None, "Most rows are copies, and a plot does not show their number.")
    in_map = KDTree(plane).query(plane, in_data.shape[1] + 1)[0]
    return _by_correlation(
        in_data.mean(axis=1),
        in_map.mean(axis=1),
        _TRUE_DENSITY,
        "Where the plot is crowded, so is the data.",
        "How crowded or how large a region looks is a poor guide to the data.",
        "The rows are too few or too evenly spread to compare densities.",
    )


def _by_correlation(
    true: Floats, shown: Floats, enough: float, yes: str, no: str, unknown: str
) -> Reading:
    if np.ptp(true) <= 1e-9 * true.max():
        return Reading(np.nan, None, unknown)
    score = float(max(spearmanr(true, shown).statistic, 0)) if np.ptp(shown) else 0.0
    if len(true) < _MIN_ROWS:
        return Reading(score, None, unknown)
    return Reading(score, score >= enough, yes if score >= enough else no)
