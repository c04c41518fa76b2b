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
from skmanifoldcheck.inference.holes._cuts import Cut, weakest_cuts
from skmanifoldcheck.inference.holes._emptiness import DEPTH
from skmanifoldcheck.inference.holes._views import View

# A rim is open if a cut is shown to hold under this share of its banks' mean density, or half that
# of the denser bank's. A real cell cycle's valley holds a little more.
GAP = 0.1
GAP_LEVEL = 0.001  # the chance that a gap is shown in a rim that has none
LONG_STEP = 1.5  # times the longest other step; chance leaves few rings such a gap
UNEVENNESS = 5  # times the steps' variance over their mean: what chance adds to the longest
OPENING = 0.4  # the radius of a ball amid a triangle, in its sides: it must not reach a corner


def rim_is_closed(loop: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether a path of neighbours winds round a loop, other than by winding round the others.

    Each projection of the table may close a gap that it has, or show one that its noise hides.
    """
    loops = [*others, loop]
    view, first = loop.landmarks.view, loops[0].landmarks

    def closes(space: View, loops: Sequence[Candidate]) -> bool:
        # Among noisy columns any two steps stand out, and in many any two cuts look like valleys.
        cuts = list(islice(weakest_cuts(space, loops), 1 + (space in (view, first.data))))
        if not cuts or _has_long_step(cuts, is_alone=len(loops) == 1):
            return False
        is_valley = space is first.data and _is_long_valley(cuts[0])
        return not (is_valley or _has_gap(cuts[: 1 + (space is view)]))

    spaces = {view: [loop], first.table: loops, first.data: loops}
    return all(closes(*space) for space in spaces.items())


def _has_long_step(cuts: Sequence[Cut], is_alone: bool) -> bool:
    """Whether the steps across one cut, or two, stand out from the rest of the way round.

    Even steps leave no chance gaps, and the waist of one loop must not pass for one.
    """
    links = np.sort(cuts[0].links)
    slack = UNEVENNESS * links[:-1].var() / links[:-1].mean()
    limits = LONG_STEP * (links[-1] + slack * is_alone), links[-2] + slack
    return any(cut.leap > limit for cut, limit in zip(cuts, limits, strict=False))


def _has_gap(cuts: Sequence[Cut]) -> bool:
    """Whether the narrowest place of one cut is a gap, or those of two are valleys half as deep.

    One gap opens an arc. Two valleys part clusters.
    """
    width = max(cuts[0].leap, cuts[0].spacing(cuts[0].is_narrow))
    counts = np.zeros((3, 2))
    for k, cut in enumerate(cuts, 1):
        within = cut.counts(np.linspace(width, 3 * width, 3), cut.is_narrow)
        counts += np.sort([within[0], *within[1:] - within[0]])
        inside, banks = counts[0].mean(), counts[1:]
        # The tip of one bank may face the side of the other, so the denser has a say too.
        near, both = np.transpose([np.sqrt(banks.prod(axis=1)), banks[:, 1]])
        is_deep = inside < [k * GAP, GAP / 2] * near
        is_shown = dip_pvalues(inside, both, 1 / 2) * len(cuts[0].links) ** k < GAP_LEVEL
        if (is_deep & is_shown).any():
            return True
    return False


def _is_long_valley(cut: Cut) -> bool:
    """Whether a cut, over its whole length, is proved to be as empty as a hole must be.

    Where two turns of a helix or a roll run side by side, noise bridges them somewhere.
    """
    inner, outer = cut.counts(np.outer([1, 2], [2**-0.5, 1]) * cut.spacing())
    beside = np.sqrt((outer - inner).prod(axis=1))
    return bool(dip_pvalues(inner.mean(axis=1), beside, DEPTH).min() < GAP_LEVEL)


def shell_is_closed(void: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether rows close round a void that is none of the others, in its view and in the table."""
    landmarks = void.landmarks
    view, data, table = landmarks.view, landmarks.data, landmarks.table
    is_whole = view is data and data.points.shape == table.points.shape
    return (
        all(np.linalg.norm(void.center - other.center) > void.death / 2 for other in others)
        and _has_no_opening(void)
        and (is_whole or any(map(_has_no_opening, propose(landmarks.lifted(), 2))))
    )


def _has_no_opening(void: Candidate) -> bool:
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
