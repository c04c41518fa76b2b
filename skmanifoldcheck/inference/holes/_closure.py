"""Whether a rim or a shell is closed, or only seems so across a gap."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference._density import dip_pvalues
from skmanifoldcheck.inference.holes._candidates import (
    RIM_REACH,
    Candidate,
    edges_between,
    emptiest,
    propose,
)
from skmanifoldcheck.inference.holes._cuts import weakest_cuts
from skmanifoldcheck.inference.holes._views import View

# A rim is open if a cut is shown to hold under this share of its banks' mean density: twice that of
# the sparser bank's, half that of the denser's. A real cell cycle's valley holds a little more.
GAP = 0.1
GAP_LEVEL = 0.001  # the chance that a gap is shown in a rim that has none
LONG_STEP = 1.5  # times the longest other step; chance leaves few rings such a gap
UNEVENNESS = 5  # times the steps' variance over their mean: what chance adds to the longest
OPENING = 0.4  # the radius of a ball amid a triangle, in its sides: it must not reach a corner


def is_closed(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether rows close round a candidate, other than by closing round the others.

    Each projection of the table may close a gap that it has, or show one that its noise hides.
    """
    landmarks, holes = candidate.landmarks, [*others, candidate]
    view, data = landmarks.view, holes[0].landmarks.data
    if candidate.degree == 1:
        # Two cuts are counted only in the view: in many columns, any two look like valleys.
        spaces = {view: [candidate], holes[0].landmarks.table: holes, data: holes}
        return all(_rim_is_closed(s, loops, 1 + (s is view)) for s, loops in spaces.items())
    is_whole = view is data and data.points.shape == landmarks.table.points.shape
    return (
        all(np.linalg.norm(candidate.center - void.center) > candidate.death / 2 for void in others)
        and _shell_is_closed(candidate)
        and (is_whole or any(map(_shell_is_closed, propose(landmarks.lifted(), 2))))
    )


def _shell_is_closed(void: Candidate) -> bool:
    """Whether rows lie amid the emptiest of the last triangles that close a shell."""
    landmarks, birth = void.landmarks, void.birth
    ends = emptiest(landmarks, edges_between(landmarks, birth / RIM_REACH, birth))
    apexes = np.flatnonzero((landmarks.distances[ends] <= birth).all(axis=0))
    corners = landmarks.centers[emptiest(landmarks, np.array([[*ends, a] for a in apexes]))]
    places = np.vstack([corners.mean(axis=0), corners, landmarks.centers[void.rim]])
    squares = squared_distances(places, landmarks.view.points)
    counts = np.count_nonzero(squares < (birth * OPENING) ** 2, axis=1)
    # A corner may stand on the sparse lip of an opening, so the rest of the shell has a say.
    inside, beside = counts[0], np.sqrt(counts[1:4].mean() * np.median(counts[4:]))
    is_shown = dip_pvalues(inside, beside) * len(landmarks.centers) < GAP_LEVEL
    return not (is_shown and inside < 2 * GAP * beside)


def _rim_is_closed(view: View, loops: Sequence[Candidate], n_counted: int) -> bool:
    """Whether a path of neighbours winds round the last loop, with no gap at its weakest cuts.

    One gap opens an arc or a helix. Two valleys, which may be half as deep, part clusters.
    """
    cuts = list(islice(weakest_cuts(view, loops), 2))
    if not cuts:
        return False
    # Even steps leave no chance gaps, and the waist of one loop must not pass for one.
    links = np.sort(cuts[0].links)
    slack = UNEVENNESS * links[:-1].var() / links[:-1].mean()
    if cuts[0].leap > LONG_STEP * (links[-1] + slack * (len(loops) == 1)):
        return False
    if cuts[1:] and cuts[1].leap > links[-2] + slack:
        return False
    # A gap widens the neighbourhoods on its banks, so the width is that of the narrower ones.
    width = max(cuts[0].leap, np.quantile(view.neighborhood_radii[cuts[0].banks], 0.4))
    counts = np.zeros((3, 2))
    for k, cut in enumerate(cuts[:n_counted], 1):
        # In many dimensions all distances start at about that to the nearest neighbour.
        margins = cut.squares - view.anchors.distances[cut.rows] ** 2
        within = np.array([np.count_nonzero(margins < (j * width) ** 2, axis=1) for j in (1, 2, 3)])
        counts += np.sort([within[0], *within[1:] - within[0]])
        # The tip of one bank may face the side of the other, so the denser has a say too.
        sparser, denser = counts.T
        inside, beside = counts[0].mean(), np.array([sparser, np.sqrt(sparser * denser), denser])
        is_deep = inside < [2 * GAP, k * GAP, GAP / 2] * beside[:, 1]
        is_shown = dip_pvalues(inside, beside[:, k], 1 / k) * len(links) ** k < GAP_LEVEL
        if (is_deep & is_shown).any():
            return False
    return True
