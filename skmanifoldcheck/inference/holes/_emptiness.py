"""Counting the rows in a hole and round it, first in its view and then in the data."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference._density import DensityRatio, density_ratio, dip_pvalues
from skmanifoldcheck.inference.holes._candidates import OPPOSITE, Candidate
from skmanifoldcheck.inference.holes._landmarks import MIN_CELL
from skmanifoldcheck.inference.holes._views import FIT_ROWS

# The most density that a hole may hold, as a share of its rim's. It is below a valley's limit,
# because merely bending a filled shape thins it by half and more.
DEPTH = 1 / 4
RADII = 2 ** -np.linspace(3, 0.5, 13)  # times the death; no hole is wider than 1 / sqrt(2) of it
# A ball in the data outgrows the widest chance hole, which is wider among more rows.
BALL_ROWS = (50, 80)
BALL_SHARE = 1 / 7  # of the rows at most, or the ball would reach across a small ring


class Ball(NamedTuple):
    """The emptiest ball at a candidate's centre, against every sector of its rim."""

    pvalue: float
    radius: float
    inside: int
    beside: Floats
    exposure: Floats


def emptiest_ball(candidate: Candidate) -> Ball | None:
    """Compare balls at the centre with balls on the rim, in the view; None if none is emptier.

    Whatever fills a loop has two dimensions or more, and a void three. So a ball at the centre
    would hold at least as many rows as that power of its radius implies from a smaller one.
    """
    landmarks, rim, radii = candidate.landmarks, candidate.rim, candidate.death * RADII
    inside = np.searchsorted(np.sort(candidate.squares), radii**2)
    squares = landmarks.left_out_squares(rim)
    ball, row = np.nonzero(squares < radii[-1] ** 2)
    in_balls = _running_counts(ball, squares[ball, row], len(rim), radii)
    to_own = np.square(landmarks.view.points - landmarks.centers[landmarks.cells]).sum(axis=1)
    in_cells = _running_counts(landmarks.cells, to_own, len(landmarks.centers), radii)[rim]

    # A sector is the third of a turn about a landmark. Its size is the number of balls it fills.
    bearings = candidate.bearings[rim]
    sectors = (bearings @ bearings.T > -OPPOSITE).astype(float)
    beside, per_ball = (sectors @ in_cells).T, (sectors @ in_balls).T / sectors.sum(axis=1).clip(1)
    outer, inner = np.nonzero((radii[:, None] >= radii) & (in_balls.mean(axis=0) >= 1))
    due = per_ball[inner] * (radii[outer] / radii[inner])[:, None] ** bearings.shape[1]
    is_deep = inside[outer] < DEPTH * due.min(axis=1)
    if not is_deep.any():
        return None
    outer, beside = outer[is_deep], beside[inner[is_deep]]
    exposure = due[is_deep] / beside.clip(1)
    pvalues = dip_pvalues(inside[outer, None], beside, exposure).max(axis=1)
    best = pvalues.argmin()
    return Ball(
        pvalues[best], radii[outer[best]], inside[outer[best]], beside[best], exposure[best]
    )


def rim_rows(candidate: Candidate, ball: Ball) -> Indices:
    """The rows under test that surround a hole."""
    landmarks = candidate.landmarks
    to_own = np.linalg.norm(landmarks.view.points - landmarks.centers[landmarks.cells], axis=1)
    is_beside = np.isin(landmarks.cells, candidate.rim) & (to_own < ball.radius)
    return np.flatnonzero(is_beside & (candidate.squares >= ball.radius**2))


def ratio_in_data(candidate: Candidate, ball: Ball) -> DensityRatio:
    """The density of the rows that could fill a hole, over that of its rim, in the data.

    Whatever fills a hole, however it bends and whatever a view makes of it, has a place where
    all bearings meet. There a ballful of rows are exposed: near one of opposite bearing.
    """
    landmarks = candidate.landmarks
    view, data = landmarks.view.points, landmarks.data.points
    # On a closed surface chance holes come in pairs, with the centre in the air between them.
    by_rim = landmarks.distances[candidate.rim].min(axis=0) < candidate.death
    near = np.flatnonzero(by_rim[landmarks.cells] | (candidate.squares < candidate.death**2))
    n_rows = near[FIT_ROWS] if len(near) > FIT_ROWS else len(data)
    near = near[near < n_rows]
    rim = rim_rows(candidate, ball)
    rim, directions = rim[rim < n_rows], candidate.directions[near].astype(np.float32)
    size = min(
        max(int(np.clip(BALL_SHARE / 2 * n_rows, *BALL_ROWS)), ball.inside * n_rows // len(data)),
        max(int(BALL_SHARE * n_rows), MIN_CELL),
        len(near) - 1,
    )
    if not len(rim) or size < 1:
        return density_ratio(0, 0)
    are_opposite = directions @ directions.T < OPPOSITE
    # If rows are exposed all over, wider directions hide the hole, and its view is added to them.
    for points in (data[:n_rows], np.hstack([data[:n_rows], view[:n_rows]])):
        on_rim = np.partition(squared_distances(points[rim[: BALL_ROWS[0]]], points), size)[:, size]
        squares = squared_distances(points[near], points[near])
        are_near = squares <= np.partition(squares, size)[:, [size]].clip(max=np.median(on_rim))
        exposed = (are_near & are_opposite).any(axis=1)
        if exposed.sum() < BALL_SHARE * n_rows:
            break
    inside = are_near[np.ix_(exposed, exposed)].sum(axis=1)
    return density_ratio(inside.max(initial=0), len(rim), size / len(rim))


def _running_counts(groups: Indices, squares: Floats, n_groups: int, radii: Floats) -> Indices:
    """How many distances of each group are within each radius."""
    bins = groups * (len(radii) + 1) + np.searchsorted(radii**2, squares)
    counts = np.bincount(bins, minlength=n_groups * (len(radii) + 1))
    return counts.reshape(n_groups, -1)[:, :-1].cumsum(axis=1)
