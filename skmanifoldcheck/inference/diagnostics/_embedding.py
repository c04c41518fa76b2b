"""The verdict on a map of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck._parallel import serial_blas
from skmanifoldcheck._rows import wild_rows
from skmanifoldcheck._validation import Floats, Indices, Seed, Table, check_table, unit_scale
from skmanifoldcheck._words import listed
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference.clusters import ClusterTest, cluster_test
from skmanifoldcheck.inference.diagnostics import _readings as read
from skmanifoldcheck.inference.diagnostics._arch import arch_span
from skmanifoldcheck.inference.diagnostics._finding import Finding
from skmanifoldcheck.inference.diagnostics._folds import fold_joins
from skmanifoldcheck.inference.diagnostics._gaps import Gap, judge_gaps
from skmanifoldcheck.inference.diagnostics._joins import Join, cluster_joins
from skmanifoldcheck.inference.diagnostics._judgement import FAULTS, Evidence
from skmanifoldcheck.inference.diagnostics._reference import MIN_ROWS, Reference, analyse_table
from skmanifoldcheck.inference.diagnostics._rings import Ring, judge_rings
from skmanifoldcheck.inference.holes import LoopTest, VoidTest, loop_test

_WEIGHTS = {"neighbors": 0.7, "distances": 0.25, "density": 0.05}
_SHARPNESS = 8  # the power that spreads trustworthiness out: 0.99 gives 0.92, and 0.5 about 0
_SHAPE_WEIGHT = 0.3  # of showing the data's clusters and loops, if it has any
_MISLEADING_COST = 0.3  # of the score, for having any fault
_FAULT_COST = 0.1  # of the score, for each fault however small
_SPREAD_COST = 0.4  # of the rest, for one that touches every row


@dataclass(frozen=True, eq=False, kw_only=True)
class EmbeddingCheck:
    """The outcome of `check_embedding`.

    Attributes
    ----------
    verdict : str
        ``"misleading"`` if the map invents, hides or folds a structure; else ``"incomplete"`` if
        many of its neighbours are not neighbours in the data; else ``"faithful"``.
    findings : tuple of Finding
        The map's faults. Their kinds are ``hidden_clusters``, ``hidden_loop``, ``hidden_void``,
        ``invented_clusters``, ``invented_loop``, ``fold`` and ``lost_neighbors``.
    notes : tuple of Finding
        What else the map shows: ``real_gaps``, ``invented_lobe``, ``unconfirmed_gaps``,
        ``touching_clusters``, ``unconfirmed_loop`` and ``arch``.
    readings : DataFrame
        For ``"groups"``, ``"neighbors"``, ``"distances"`` and ``"density"``: a ``score`` from 0
        to 1, ``trusted`` (True, False, or None where it cannot be known) and a ``sentence``.
    score : float
        From 0 to 1, for ranking maps of one table: what the map keeps, less its faults.
    embedding : ndarray of shape (n_samples, 2 or 3)
        The map.
    pieces : ndarray of shape (n_samples,)
        The island of the map that each row lies in, from 0 for the largest.
    gaps : DataFrame
        A row for each gap, between the pieces ``a`` and ``b``, with a ``status`` of ``"real"``,
        ``"invented"`` or ``"unconfirmed"``. ``crossing`` is the number of the data's neighbours
        that cross it over the number that cross other cuts, and ``rows`` are those of the smaller
        piece. It runs from ``start`` to ``end``. Also ``size_a``, ``size_b`` and ``evidence``.
    rings : DataFrame
        A row for each ring: ``status``, ``rows``, ``center``, ``radius`` and ``evidence``.
    joins : DataFrame
        A row for each place where the map joins what is apart. Its ``kind`` is ``"clusters"``
        where the data's clusters ``a`` and ``b`` overlap, ``"touch"`` where they only meet, or
        ``"fold"``. Also ``share``, ``rows``, ``center``, ``radius`` and ``evidence``.
    hidden_loops : tuple of int
        Which of the data's loops the map does not show.
    clusters, loops, voids : ShapeTest
        The tests of the data.
    fold_share : float
        The share of the map's neighbours that have empty space between them in the data.
    trustworthiness : float
        At 10 neighbours, among distinct rows; below 0.95 the map is incomplete.
    row_trustworthiness : ndarray of shape (n_samples,)
        The same for each row. Past 20,000 rows a sample is scored, and the rest are NaN.
    misplaced : ndarray of shape (n_misplaced,)
        The rows that score below 0.8, worst first.
    """

    verdict: str
    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...] = field(repr=False)
    readings: pd.DataFrame = field(repr=False)
    score: float
    trustworthiness: float
    fold_share: float
    embedding: Floats = field(repr=False)
    pieces: Indices = field(repr=False)
    gaps: pd.DataFrame = field(repr=False)
    rings: pd.DataFrame = field(repr=False)
    joins: pd.DataFrame = field(repr=False)
    hidden_loops: tuple[int, ...] = field(repr=False)
    clusters: ClusterTest = field(repr=False)
    loops: LoopTest = field(repr=False)
    voids: VoidTest = field(repr=False)
    row_trustworthiness: Floats = field(repr=False)
    misplaced: Indices = field(repr=False)
    _test_options: dict[str, Any] = field(repr=False)

    @cached_property
    def map_clusters(self) -> ClusterTest:
        """`cluster_test` on the map itself, which plays no part in the verdict."""
        return cluster_test(self.embedding[self.pieces >= 0], **self._test_options)

    @cached_property
    def map_loops(self) -> LoopTest:
        """`loop_test` on the map itself, which plays no part in the verdict."""
        return loop_test(self.embedding[self.pieces >= 0], **self._test_options)


def check_embedding(
    X: Table,
    Y: Table,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> EmbeddingCheck:
    """Judge a map gap by gap, and say what may be read off it.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The data, taken as given and not standardised.
    Y : array-like of shape (n_samples, 2) or (n_samples, 3)
        Its map, from PCA, t-SNE, UMAP or any other method.
    metric : str or callable, default="euclidean"
        The distance between rows of X.
    alpha : float, default=0.05
        The level of each test.
    random_state : int, Generator or RandomState, default=0
    n_jobs : int, optional
        Workers. The result does not depend on it.

    Returns
    -------
    EmbeddingCheck

    See Also
    --------
    compare_embeddings : Rank several maps from one analysis of the table.

    Notes
    -----
    The evidence for each finding is set out in :doc:`/methods/verdict`.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> X = make_shape("disc", random_state=0).X
    >>> torn = X + [1, 0] * (X[:, :1] > 0)
    >>> check = check_embedding(X, torn)
    >>> check.verdict, check.gaps["status"].tolist()
    ('misleading', ['invented'])
    """
    X = check_table(X, min_rows=MIN_ROWS, accept_sparse=True)
    Y = checked_map(Y, X.shape[0])
    reference = analyse_table(
        X, metric=metric, alpha=alpha, random_state=random_state, n_jobs=n_jobs
    )
    return judge(reference, Y)


def faults_of(check: EmbeddingCheck) -> str:
    """What a map does wrong, as in "hides a loop and invents clusters"; empty if nothing."""
    return listed(FAULTS[finding.kind] for finding in check.findings if finding.kind in FAULTS)


def checked_map(Y: Table, n_rows: int, name: str = "Y") -> Floats:
    Y = check_table(Y, name=name)
    if len(Y) != n_rows or Y.shape[1] not in (2, 3):
        raise ValueError(
            f"{name} must have shape ({n_rows}, 2) or ({n_rows}, 3), a point for each row; "
            f"got {Y.shape}."
        )
    if np.all(Y[0] == Y):
        raise ValueError(f"{name} puts every row at the same point, so it is no map.")
    return Y.copy()


@serial_blas
def judge(reference: Reference, embedding: Floats) -> EmbeddingCheck:
    """Judge a map that holds all of ``reference.rows``; any other row may be NaN."""
    tame = embedding[reference.rows][~wild_rows(embedding[reference.rows])]
    unit = unit_scale(tame)
    low, high = tame.min(axis=0) / unit, tame.max(axis=0) / unit
    with np.errstate(over="ignore"):  # a wild row is drawn in, or it would shrink the rest to a dot
        Y = (embedding / unit).clip(2 * low - high, 2 * high - low)
    plane = Y[reference.rows]
    if np.all(plane[0] == plane):
        raise ValueError("The map puts all rows but wild ones at the same point, so it is no map.")
    linear = reference.is_projection(plane)

    pieces, gaps = judge_gaps(reference, Y, linear)
    rings, hidden_loops = judge_rings(reference, Y, pieces[reference.rows], gaps, linear)
    overlaps = list(cluster_joins(reference, Y, linear))
    folds, fold_share = fold_joins(reference, Y, linear, overlaps)
    by_row = read.row_trustworthiness(reference, Y)
    overall = float(np.nanmean(by_row[reference.sample.rows[reference.distinct]]))
    misplaced = np.argsort(by_row, kind="stable")[: np.sum(by_row < read.MISPLACED)]
    evidence = Evidence(
        reference=reference,
        pieces=pieces,
        gaps=gaps,
        rings=rings,
        joins=overlaps + folds,
        hidden_loops=hidden_loops,
        hides_void=reference.voids.count > 0 and Y.shape[1] == 2,
        arch=0.0 if rings else arch_span(reference, plane),
        trustworthiness=overall,
        n_misplaced=len(misplaced),
    )

    readings = {
        "groups": evidence.read_groups(),
        "neighbors": read.read_neighbors(overall),
        "distances": read.read_distances(reference, Y),
        "density": read.read_density(reference, Y),
    }
    lost = tuple(evidence.lost_neighbors())
    return EmbeddingCheck(
        verdict="misleading" if evidence.faults else "incomplete" if lost else "faithful",
        findings=(*evidence.faults, *lost),
        notes=tuple(evidence.notes),
        readings=pd.DataFrame(readings.values(), list(readings)).astype({"trusted": object}),
        score=_score(readings, evidence),
        trustworthiness=overall,
        fold_share=fold_share,
        embedding=embedding,
        pieces=pieces,
        gaps=_table(gaps, Gap, unit),
        rings=_table(rings, Ring, unit),
        joins=_table(evidence.joins, Join, unit),
        hidden_loops=evidence.hidden_loops,
        clusters=reference.clusters,
        loops=reference.loops,
        voids=reference.voids,
        row_trustworthiness=by_row,
        misplaced=misplaced,
        _test_options={"alpha": reference.alpha, "random_state": reference.seed},
    )


def _score(readings: dict[str, read.Reading], evidence: Evidence) -> float:
    """What the map keeps, from 0 for a random one to 1, less a share for each fault."""
    kept = {name: np.nan_to_num(readings[name].score, nan=1.0) for name in _WEIGHTS}
    kept["neighbors"] **= _SHARPNESS
    score = sum(weight * kept[name] for name, weight in _WEIGHTS.items())
    if (shown := evidence.shape_shown) is not None:
        score += _SHAPE_WEIGHT * (shown - score)
    for share in evidence.costs:
        score *= (1 - _FAULT_COST) * (1 - _SPREAD_COST * share)
    return float(score * (1 - _MISLEADING_COST * bool(evidence.faults)))


def _table(records: Sequence[tuple], kind: type, unit: float) -> pd.DataFrame:
    """The records, with their places back in the map's own units."""
    columns = kind.__annotations__
    numeric = {name: dtype for name, dtype in columns.items() if dtype in (int, float)}
    table = pd.DataFrame(records, columns=list(columns)).astype(numeric)
    for name in {"start", "end", "center", "radius"}.intersection(columns):
        table[name] = table[name] * unit
    return table
