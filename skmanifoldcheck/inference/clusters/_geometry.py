"""Ways in which a shape, and not its density, can leave few rows between two places."""

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors, squared_distances

N_LOCAL = 6  # the neighbour that sets a row's spacing: the fewest that hold a sheet together
N_CHORD_ENDS = 32  # rows of a group between which chords are drawn
CHANCE_CLEARANCE = 1.15  # in a filled cloud of any dimension, either measure stays near or below 1
MAX_CLEARANCE = 1.75  # past this, a group is too bent for one plane to place its rows
ELONGATION = 2.5  # of the first variance over the second, in two strands' geometric mean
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


def breadth(scores: Floats, rows: Indices, window: Floats, neighbors: Neighbors) -> float:
    """The cross-section of the rows in a window of scores, over that of either side; at most 1.

    A ring seen from the side has few rows in its middle, but they lie as close together as any.
    So the close neighbours of the rows there are compared with the number due to so few.
    """
    own, distances = scores[rows], neighbors.distances[rows]
    shifts = scores[neighbors.indices[rows]] - own[:, None]
    places, shares = np.digitize(own, window), []
    inside = places == 1
    for side in places == 0, places == 2:
        if not side.any():
            return 1.0
        is_close = distances <= np.median(distances[side, :N_LOCAL].max(axis=1))
        # Neighbourhoods blur the scores, so the rows are counted over a box of the same variance.
        width = np.sqrt(3 * np.mean(shifts[side][is_close[side]] ** 2))
        mass = np.diff(np.searchsorted(np.sort(own), own[:, None] + [-width, width]))[:, 0] - 1
        due = mass[inside].sum() * is_close[side].sum() / max(mass[side].sum(), 1)
        shares.append((due + PRIOR_PAIRS) / (is_close[inside].sum() + PRIOR_PAIRS))
    return float(min(1, max(shares)))


def side_by_side(first: Floats, second: Floats) -> bool:
    """Whether two pieces' centres lie nearer to each other than to their own rows."""
    apart = np.sum((first.mean(axis=0) - second.mean(axis=0)) ** 2)
    return bool(apart < min(piece.var(axis=0).sum() for piece in (first, second)))


def are_strands(first: Floats, second: Floats) -> bool:
    """Whether two pieces are each far longer than they are wide."""
    variances = np.prod([np.linalg.eigvalsh(_covariance(piece)) for piece in (first, second)], 0)
    return bool(len(variances) > 1 and variances[-1] > ELONGATION**2 * variances[-2])


def _covariance(points: Floats) -> Floats:
    return np.atleast_2d(np.cov(points.T, ddof=0))


def unfolded(first: Floats, second: Floats, joint: Floats) -> Floats | None:
    """Each row's place along its own piece, if the two are strands that end at a joint.

    A plane can turn a smooth curve into a step, or part the arms of a hairpin. Length cannot.
    A piece ends at a joint that lies outside its middle half.
    """
    if not are_strands(first, second):
        return None
    a, b = ((p - joint) @ np.linalg.eigh(_covariance(p))[1][:, -1] for p in (first, second))
    if any(np.percentile(along, 25) < 0 < np.percentile(along, 75) for along in (a, b)):
        return None
    return np.r_[-a * np.sign(a.mean()), b * np.sign(b.mean())]
