"""Ways in which a shape, and not its density, can leave few rows between two places."""

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors, squared_distances
from skmanifoldcheck.inference._density import NEGLIGIBLE

N_LOCAL = 6  # the neighbour that sets a row's spacing: the fewest that hold a sheet together
N_CHORD_ENDS = 32  # rows of a group between which chords are drawn
CHANCE_CLEARANCE = 1.15  # in a filled cloud of any dimension, either measure stays near or below 1
MAX_CLEARANCE = 1.75  # past this, a group is too bent for one plane to place its rows
ELONGATION = 2.5  # of the first variance over the second, for a piece to have ends
PEAK = 0.25  # half the narrowest peak window
BLUR = 2.5  # half the width over which neighbours blur the scores, in their root mean square
PRIOR_PAIRS = 2.0  # added to counts of close pairs, so that a handful of rows cannot decide


def clearance(own: Floats, around: Floats) -> float:
    """How far from any row the middles of the chords between some rows lie.

    It is that of the emptiest but two, since chance empties a few, over its ends' spacing. A curve
    in many columns bends within a few rows, so it is infinite if the median chord lies further off
    than the step to its ends' nearest rows.
    """
    ends = own[:N_CHORD_ENDS]
    squares = np.partition(squared_distances(ends, own), [1, N_LOCAL])[:, [1, N_LOCAL]]
    first, second = np.triu_indices(len(ends), 1)
    step, spacing = np.maximum(squares[first], squares[second]).clip(1e-100).T
    room = squared_distances((ends[first] + ends[second]) / 2, around).min(axis=1)
    if np.median(room / step) > CHANCE_CLEARANCE**2:
        return np.inf
    return float(np.sqrt(np.sort(room / spacing)[-3]))


def breadth(scores: Floats, rows: Indices, neighbors: Neighbors) -> Floats:
    """A valley's cross-section over that of the peaks at -1 and 1; at most 1.

    A ring seen from the side has few rows in its middle, but they lie as close together as any.
    So the close neighbours of the rows there are compared with the number due to so few.
    """
    own, distances = scores[rows], neighbors.distances[rows]
    shifts = scores[neighbors.indices[rows]] - own[:, None]
    spacings, shares = distances[:, : N_LOCAL + 1].max(axis=1), np.ones(2)
    for side, peak in enumerate(np.abs(own - [[-1], [1]]) <= PEAK):
        is_close = distances < (np.median(spacings[peak]) if peak.any() else 0)
        close = is_close.sum(axis=1)
        if close[peak].any():
            # Neighbourhoods blur the scores, so the rows are counted over as wide a stretch.
            width = max(PEAK, BLUR * np.sqrt(np.mean(shifts[peak][is_close[peak]] ** 2)))
            mass = np.diff(np.searchsorted(np.sort(own), own[:, None] + [-width, width]))[:, 0] - 1
            low = (np.abs(own) < 1) & (mass < NEGLIGIBLE * mass[peak].mean())
            due = mass[low].sum() * close[peak].sum() / max(mass[peak].sum(), 1)
            shares[side] = (due + PRIOR_PAIRS) / (close[low].sum() + PRIOR_PAIRS)
    return shares.clip(max=1)


def side_by_side(first: Floats, second: Floats) -> bool:
    """Whether two pieces' centres lie nearer to each other than to their own rows."""
    apart = np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2)
    return bool(apart < min(piece.var(axis=0).sum() for piece in (first, second)))


def unfolded(first: Floats, second: Floats) -> Floats | None:
    """Each row's place along its own piece, from where two strands meet; None unless end to end.

    In many columns a plane can turn a smooth curve into a step. Its length is a fairer measure.
    """
    pieces = first, second
    frames = [np.linalg.eigh(np.atleast_2d(np.cov(piece.T, ddof=0))) for piece in pieces]
    if any(len(v) < 2 or v[-1] <= ELONGATION * v[-2] for v, _ in frames):
        return None
    squares = squared_distances(first, second)
    nearest = (squares.min(axis=axis).argsort()[: N_LOCAL // 2] for axis in (1, 0))
    tips = np.array([piece[rows].mean(axis=0) for piece, rows in zip(pieces, nearest, strict=True)])
    half_gap, places = np.linalg.norm(tips[1] - tips[0]) / 2, []
    for piece, tip, (variances, axes) in zip(pieces, tips, frames, strict=True):
        along = (piece - tip) @ axes[:, -1]
        if along.mean() ** 2 < variances[-1]:  # an even strand ends 1.7 deviations from its middle
            return None
        places.append(along * np.sign(along.mean()) + half_gap)
    return np.r_[-places[0], places[1]]


def straightness(points: Floats, scores: Floats) -> float:
    """The share of a piece's scores that no parabola along its longest axis explains.

    An arc turns back on the score and piles its rows up there. A convex piece has 1, and so has
    any whose parabola is within three standard errors of none.
    """
    offsets = points - points.mean(axis=0)
    along = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
    basis = np.linalg.qr(np.vander(along, 3, increasing=True))[0]
    explained = (scores @ basis) ** 2
    bend, rest = explained[-1], scores @ scores - explained.sum()
    return float(rest / (rest + bend)) if bend * (len(scores) - 3) > 3**2 * rest > 0 else 1.0
