"""The pairs of a map's islands that are one piece in the data."""

from collections.abc import Callable

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.embedding.islands._islands import spread
from skmanifoldcheck.embedding.islands._links import Links, Mask, Tie, tie

N_CLOSE = 15  # the neighbours for which the shares below hold
N_WIDE = 45  # neighbours that step over the widest chance gap along a thin curve
_TORN = 0.6  # of the usual links; between Gaussians 3.5 deviations apart, fewer cross
_TORN_AT_CHANCE_GAP = 0.45
_TOUCHING = 0.1  # of the usual links: fewer cross no chance gap along a thin curve
_LONG = 3.5  # neighbourhoods, at the upper quartile of a piece's distances
_N_PROBES = 32
_CRACK = 0.35  # of the larger island's radius


def find_tears(
    plane: Floats,
    islands: Indices,
    apart: Mask,
    links: Links,
    wider: Callable[[Mask], Links | None],
    bar: float = 1.0,
) -> dict[tuple[int, int], float]:
    """The torn pairs of islands, each with its crossing.

    While a group of islands is tied to the rest, it is joined where most of its links lead. No tie
    counts between islands that are known to be ``apart``. A map breaks a long piece at its widest
    chance gap, so ``wider`` gives wide links for the rows of such a piece. A ``bar`` below 1 also
    takes weaker ties for tears.
    """
    groups = np.arange(len(apart))

    def tie_of(group: int) -> tuple[float, Tie]:
        members = groups == group
        piece, others = members[islands], (~members & ~apart[members].all(axis=0))[islands]
        close = tie(links, piece, others, plane)
        if _TOUCHING <= close.crossing / bar < _TORN and (wide_links := wider(piece)):
            wide = tie(wide_links, piece, others, plane)
            return wide.crossing / _TORN_AT_CHANCE_GAP, wide
        return close.crossing / _TORN, close

    ties = {group: tie_of(group) for group in range(len(groups))}
    tears = {}
    while (best := max(ties.values(), key=lambda each: each[0]))[0] >= bar:
        strongest = best[1]
        ends = islands[strongest.heads] * len(groups) + islands[strongest.tails]
        a, b = sorted(divmod(int(np.bincount(ends).argmax()), len(groups)))
        tears[a, b] = strongest.crossing
        del ties[groups[b]]
        groups[groups == groups[b]] = groups[a]
        ties[groups[a]] = tie_of(groups[a])
    return tears


def is_long(distances_from: Callable[[Indices], Floats], piece: Mask) -> bool:
    """Whether a piece of the data spans many neighbourhoods, and so has chance gaps."""
    rows = np.flatnonzero(piece)
    distances = distances_from(rows[:: -(-len(rows) // _N_PROBES)])
    reach = np.median(np.sort(distances)[:, min(N_CLOSE, len(piece) - 1)])
    return bool(np.quantile(distances[:, rows], 0.75) > _LONG * reach)


def find_cracks(plane: Floats, islands: Indices, links: Links, bar: float = 1.0) -> Mask:
    """For each pair of islands, whether they lie close, for their size, where the data links them.

    The eye does not take such a crack for a border between groups.
    """
    sizes = [spread(plane[islands == island]) for island in range(islands.max() + 1)]
    ends = islands[links.heads] * len(sizes) + islands[links.tails]
    are_cracks = np.zeros((len(sizes),) * 2, dtype=bool)
    for pair in np.unique(ends[islands[links.heads] < islands[links.tails]]):
        a, b = divmod(pair, len(sizes))
        is_crack = links.span(plane, ends == pair) < bar * _CRACK * max(sizes[a], sizes[b])
        are_cracks[a, b] = are_cracks[b, a] = is_crack
    return are_cracks
