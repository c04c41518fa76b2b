"""Two ways in which a shape, and not its density, can leave few rows between two places."""

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import Neighbors, squared_distances
from skmanifoldcheck.inference._density import NEGLIGIBLE

N_LOCAL = 6  # the neighbour that sets a row's spacing: the fewest that hold a sheet together
N_CHORD_ENDS = 32  # rows of a group between which chords are drawn
MAX_CLEARANCE = 1.75  # in spacings; chance leaves the emptiest chords about 1
MAX_MEDIAN_CLEARANCE = 1.3  # in steps to the nearest row; a filled cloud of any dimension has 1
PEAK = 0.25  # half the narrowest peak window
BLUR = 2.5  # half the width over which neighbours blur the scores, in their root mean square
PRIOR_PAIRS = 2.0  # added to counts of close pairs, so that a handful of rows cannot decide


def is_filled(own: Floats, around: Floats) -> bool:
    """Whether the middles of the longer chords between some rows lie near rows, as if convex.

    The emptiest but two, since chance empties a few, is held against its ends' spacing. The median
    one is held against their nearest step, as a curve in many columns bends within a few rows.
    """
    ends = own[:N_CHORD_ENDS]
    squares = np.partition(squared_distances(ends, own), [1, N_LOCAL])[:, [1, N_LOCAL]]
    first, second = np.triu_indices(len(ends), 1)
    step, spacing = np.maximum(squares[first], squares[second]).clip(1e-100).T
    lengths = squared_distances(ends, ends)[first, second] / spacing
    chords = np.argsort(-lengths)[: len(lengths) // 2]
    middles = (ends[first[chords]] + ends[second[chords]]) / 2
    room = squared_distances(middles, around).min(axis=1)
    return bool(
        np.sort(room / spacing[chords])[-3] < MAX_CLEARANCE**2
        and np.median(room / step[chords]) < MAX_MEDIAN_CLEARANCE**2
    )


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
