"""Counting the rows in a hole and round it, first in its view and then in the data."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference._density import dip_pvalues
from skmanifoldcheck.inference.holes._candidates import OPPOSITE, Candidate

# The most density that a hole may hold, as a share of its rim's. It is below a valley's limit,
# because merely bending a filled shape thins it by half and more.
DEPTH = 1 / 4
# The places, sizes and shapes that a chance hole may have: this power of the ballfuls in the table,
# up to a limit. That is far higher on a bend, whose thin places hold wider chance holes.
SEARCH_POWER, FLAT_SEARCH, BENT_SEARCH = 8, 500, 1e6
RADII = 2 ** -np.linspace(3, 0.5, 13)  # times the death; no hole is wider than 1 / sqrt(2) of it
N_PROBES = 256  # rows where bearings mix; a hole that holds more is not empty for want of rows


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


def pvalue_in_data(candidate: Candidate, ball: Ball) -> float:
    """The chance that a filling would leave so few rows exposed, in the data and not in a view.

    Whatever fills a hole, however it bends and whatever a view makes of it, has a place where all
    bearings meet. A ball there is full of exposed rows: within its radius of an opposite bearing.
    """
    points, directions = candidate.landmarks.joint, candidate.directions
    rim, dimension = rim_rows(candidate, ball)[: N_PROBES // 4], candidate.degree + 1
    if candidate.degree == 2:
        # A void's bearings are those of a flat projection, which means nothing past its shell.
        on_shell = np.isin(candidate.landmarks.cells, candidate.rim)
        directions = directions * on_shell[:, None]
    lengths = np.linalg.norm(candidate.resultants, axis=1) + ~directions.any(axis=1)
    probes = np.argsort(lengths)[:N_PROBES]
    squares = squared_distances(points[probes], points)
    reach = np.where(directions[probes] @ directions.T < OPPOSITE, squares, np.inf).min(axis=1)
    inner = np.flatnonzero(reach <= np.median(reach))
    reach, squares = reach[inner], squares[np.ix_(inner, probes[inner])]
    # The squared radii at which the fullest ball gains its first exposed row, its second, and so on
    radii = np.sort(np.maximum(np.maximum(reach, reach[:, None]), squares)).min(axis=0)
    radii = radii[radii <= reach.max()][: N_PROBES // 4]  # fuller balls outgrow the probes
    if not len(rim) or not 0 < radii[0] <= radii[-1] < np.inf:
        return 1.0
    # Smaller radii are added, from which the rim's density is scaled up as in the view.
    inside = np.r_[np.zeros(len(RADII)), np.arange(len(radii))]
    radii = np.r_[radii[0] * RADII**2, radii] * (1 - 1e-9)

    on_rim = squared_distances(points[rim], points)
    due = np.searchsorted(np.sort(on_rim[on_rim < radii[-1]]), radii) / len(rim) - 1
    volumes = radii ** (dimension / 2)
    due = volumes * np.maximum.accumulate((due >= 1) * due / volumes)
    # Unless the view is flat and the rest is noise to it, a bend may have thinned the filling.
    view, data = candidate.landmarks.view, candidate.landmarks.data
    is_flat = view.points.shape[1] == dimension and view.is_factor_of(data)
    thinning, limit = (1, FLAT_SEARCH) if is_flat else (DEPTH, BENT_SEARCH)
    # It takes an empty ball of this radius to expose so few, of any place, size and shape.
    radius = (1 - inside / (thinning * due.clip(1))) / 2
    tails = np.exp(-due * radius.clip(0) ** dimension)
    n_balls = np.clip((len(points) / due.clip(1)) ** SEARCH_POWER, 1, limit)
    return float(np.min(tails * n_balls, where=inside < DEPTH * due, initial=1))


def _running_counts(groups: Indices, squares: Floats, n_groups: int, radii: Floats) -> Indices:
    """How many distances of each group are within each radius."""
    bins = groups * (len(radii) + 1) + np.searchsorted(radii**2, squares)
    counts = np.bincount(bins, minlength=n_groups * (len(radii) + 1))
    return counts.reshape(n_groups, -1)[:, :-1].cumsum(axis=1)
