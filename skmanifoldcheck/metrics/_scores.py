"""One pass over a table and its map, for any set of scores."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from skmanifoldcheck._validation import Floats, Indices, Table, check_choice, check_number
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.metrics import _row_scores as row_scores
from skmanifoldcheck.metrics._pair import Block, MapPair

SCORE_NAMES = (
    "trustworthiness",
    "continuity",
    "neighbor_recall",
    "neighborhood_hit",
    "rnx_auc",
    "shepard_correlation",
    "stress",
    "triplet_accuracy",
)
"""The names that `map_scores` and `map_scorer` take."""

_FROM_MAP_NEIGHBORS = {"trustworthiness", "neighbor_recall", "neighborhood_hit"}


@dataclass(frozen=True, eq=False)
class MapScores:
    """The scores of a map; one that was not asked for is None.

    Attributes
    ----------
    trustworthiness, continuity, neighbor_recall, neighborhood_hit : float or None
        Local scores, at ``n_neighbors``. A perfect map has 1.
    rnx_auc, shepard_correlation, triplet_accuracy : float or None
        Scores over all scales. A perfect map has 1.
    stress : float or None
        Scale-normalised stress. A perfect map has 0.
    rows : ndarray of shape (n_scored,)
        The rows that were scored.
    per_row : dict of ndarray of shape (n_scored,)
        Each score for each of those rows, by name.
    """

    rows: Indices = field(repr=False)
    per_row: Mapping[str, Floats] = field(repr=False)
    trustworthiness: float | None = None
    continuity: float | None = None
    neighbor_recall: float | None = None
    neighborhood_hit: float | None = None
    rnx_auc: float | None = None
    shepard_correlation: float | None = None
    stress: float | None = None
    triplet_accuracy: float | None = None


def map_scores(
    X: Table,
    Y: Table,
    labels: ArrayLike | None = None,
    *,
    scores: Collection[str] | None = None,
    n_neighbors: int = 5,
    metric: Metric = "euclidean",
    rows: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> MapScores:
    """Score a map against its table in one pass, with no n-by-n matrix held.

    Ties never count against a perfect map, and never in favour of a collapsed one.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The data, or its distances if ``metric="precomputed"``.
    Y : array-like of shape (n_samples, n_components)
        The map. Its distances are Euclidean.
    labels : array-like of shape (n_samples,), optional
        Classes, for the neighbourhood hit.
    scores : collection of str, optional
        Some of `SCORE_NAMES`; by default all that the arguments allow. The local scores need
        no sorting, and cost a small part of the others.
    n_neighbors : int, default=5
        The size of a neighbourhood.
    metric : str or callable, default="euclidean"
        The distance between rows of X.
    rows : array-like of int or bool, optional
        Score only these rows, each against all rows.
    n_jobs : int, optional
        Threads.

    Returns
    -------
    MapScores

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, species = load_iris(return_X_y=True)
    >>> scores = map_scores(X, X[:, 2:], species)
    >>> round(scores.trustworthiness, 2), scores.per_row["continuity"].shape
    (0.92, (150,))
    """
    if scores is None:
        scores = [name for name in SCORE_NAMES if labels is not None or name != "neighborhood_hit"]
    names = [scores] if isinstance(scores, str) else list(scores)
    for name in names:
        check_choice(name, "A score", SCORE_NAMES)
    pair = MapPair(X, Y, metric, rows)
    classes = class_codes(labels, pair.n_rows) if "neighborhood_hit" in names else None
    found = _scores_by_name(pair, set(names), n_neighbors, classes, n_jobs)
    per_row = {name: found[name].per_row for name in names}
    return MapScores(pair.rows, per_row, **{name: found[name].overall for name in names})


def class_codes(labels: ArrayLike | None, n_rows: int) -> Indices:
    """A whole number for each row's label; missing labels are a class of their own."""
    if labels is None:
        raise ValueError("The neighbourhood hit needs labels.")
    values = column_or_1d(labels)
    if len(values) != n_rows:
        raise ValueError(f"There are {len(values)} labels for {n_rows} rows.")
    sortable = values.astype(str) if values.dtype == object else values
    return np.unique(sortable, return_inverse=True)[1]


def _scores_by_name(
    pair: MapPair, names: set[str], k: int, classes: Indices | None, n_jobs: int | None
) -> dict[str, row_scores.Score]:
    if names & {"trustworthiness", "continuity"}:
        check_number(k, "n_neighbors", integer=True, low=1, high=(pair.n_rows - 1) // 2)
    searched = [pair.data] if "continuity" in names else []
    if names & _FROM_MAP_NEIGHBORS:
        check_number(k, "n_neighbors", integer=True, low=1, high=pair.n_rows - 1)
        searched.append(pair.map)
    for scored in searched:
        scored.search(k, n_jobs)
    is_local = names <= {*_FROM_MAP_NEIGHBORS, "continuity"}
    if is_local and pair.data.has_points and all(scored.settled.all() for scored in searched):
        # No row needs its distances written out, so one block can take them all.
        per_row = _local_scores(Block(pair, slice(None)), names, k, classes, n_jobs)
        return {name: row_scores.mean_of_rows(per_row[name]) for name in names}
    if names == {"stress"} and np.array_equal(pair.rows, np.arange(pair.n_rows)):
        return {"stress": row_scores.stress_score(row_scores.mutual_stress_terms(pair, n_jobs))}
    rnx_auc = row_scores.rnx_auc_of(pair.n_rows)

    def measure(block: Block) -> dict[str, Floats]:
        found = _local_scores(block, names, k, classes)
        if "rnx_auc" in names:
            found["rnx_auc"] = rnx_auc(block)
        if "triplet_accuracy" in names:
            found["triplet_accuracy"] = row_scores.triplet_accuracy_of(block)
        if "stress" in names:
            found["stress"] = row_scores.stress_terms(block)
        if "shepard_correlation" in names:
            ranks = block.data.ranks, block.map.ranks
            found["shepard_correlation"] = row_scores.rank_correlation(*ranks, skip=1)
            found["pairs"] = row_scores.shepard_pairs(block, pair)
        return found

    parts = pair.sweep(measure, n_jobs, local=is_local)
    whole = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    scores = {name: row_scores.mean_of_rows(whole[name]) for name in names}
    if "stress" in names:
        scores["stress"] = row_scores.stress_score(whole["stress"])
    if "shepard_correlation" in names:
        overall = row_scores.shepard_score(pair, whole["pairs"])
        scores["shepard_correlation"] = row_scores.Score(overall, whole["shepard_correlation"])
    return scores


def _local_scores(
    block: Block, names: set[str], k: int, classes: Indices | None, n_jobs: int | None = None
) -> dict[str, Floats]:
    found = {}
    if names & _FROM_MAP_NEIGHBORS:
        shown = block.map.nearest(k)
        if classes is not None:
            found["neighborhood_hit"] = shown.share_alike(classes[block.rows], classes)
        if names & {"trustworthiness", "neighbor_recall"}:
            ranks = block.data.ranks_of(shown, n_jobs)
            found["neighbor_recall"] = shown.mean(ranks <= k)
        if "trustworthiness" in names:
            found["trustworthiness"] = 1 - shown.mean(
                row_scores.rank_penalty(ranks, k, block.n_rows)
            )
    if "continuity" in names:
        true = block.data.nearest(k)
        penalties = row_scores.rank_penalty(block.map.ranks_of(true, n_jobs), k, block.n_rows)
        found["continuity"] = 1 - true.mean(penalties)
    return found
