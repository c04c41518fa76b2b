"""Two ways in which a shape, and not its density, can leave few rows between two places."""

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors, squared_distances
from skmanifoldcheck.inference._density import NEGLIGIBLE

N_LOCAL = 6  # the neighbour that sets a row's spacing: the fewest that hold a sheet together
N_CHORD_ENDS = 32  # rows of a group between which chords are drawn
CHANCE_CLEARANCE = 1.15  # in a filled cloud of any dimension, either measure stays near or below 1
MAX_CLEARANCE = 1.75  # past this, a group is too bent for one plane to place its rows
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
