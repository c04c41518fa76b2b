"""How strongly the data's neighbours tie a set of rows to the rest."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from skmanifoldcheck._validation import Floats, Indices

Mask: TypeAlias = NDArray[np.bool_]

_N_STEPS = 12  # of the walk that orders a piece's rows by their depth
_UNREACHED = 1e-30  # below any chance that the walk gives


class Links:
    """The pairs of rows that are each among the other's nearest neighbours in the data.

    A link must be mutual, or a far group would be tied to whatever is least far from it.

    Attributes
    ----------
    near : ndarray of shape (n_rows, n_neighbors)
    heads, tails : ndarray of shape (n_links,)
        Every link, once in each direction.
    ranks : ndarray of shape (n_links,)
        The place, from 1, that the less favoured end has among the other's neighbours.
    """

    def __init__(self, near: Indices) -> None:
        n, k = near.shape
        places = np.tile(np.arange(1, k + 1), n), (np.repeat(np.arange(n), k), near.ravel())
        ranks = sparse.csr_array(places, (n, n))
        mutual = ranks.maximum(ranks.T).multiply(ranks.minimum(ranks.T) > 0).tocoo()
        self.near, self.heads, self.tails, self.ranks = near, mutual.row, mutual.col, mutual.data

    def span(self, plane: Floats, chosen: Mask) -> float:
        """How long a map draws the shortest tenth of some links; NaN if there are none."""
        widths = np.linalg.norm(plane[self.heads[chosen]] - plane[self.tails[chosen]], axis=1)
        return float(np.sort(widths)[len(widths) // 10]) if len(widths) else np.nan


class Tie(NamedTuple):
    """The links that leave a piece, by their two ends, and the counts across two cuts."""

    heads: Indices
    tails: Indices
    at_border: float
    inside: float

    @property
    def crossing(self) -> float:
        """About 1 where the border is like any other cut, and 0 at a clean gap."""
        return self.at_border / max(self.inside, 1.0)


def tie(links: Links, piece: Mask, others: Mask, plane: Floats) -> Tie:
    """Slide a cut from the border with ``others`` into a piece, and count the links across it.

    Rows that are too deep for a walk from the border to reach are taken from left to right.
    """
    rows = np.flatnonzero(piece)
    k = int(np.clip(len(rows) // 2, 1, links.near.shape[1]))  # more would have to leave the piece
    used = piece[links.heads] & (piece | others)[links.tails] & (links.ranks <= k)
    heads, tails = links.heads[used], links.tails[used]
    leaves = others[tails]
    if not leaves.any():
        return Tie(heads[leaves], tails[leaves], 0.0, 0.0)

    # The chance that a short walk along neighbours gets out falls with a row's depth.
    escape, near = others.astype(float), links.near[rows, :k]
    escape[rows[np.argsort(plane[rows, 0])]] = _UNREACHED * np.arange(len(rows)) / len(rows)
    for _ in range(_N_STEPS):
        escape[rows] = (escape[rows] + escape[near].mean(axis=1)) / 2
    depth = np.zeros(len(piece), dtype=np.intp)
    depth[rows[np.argsort(-escape[rows], kind="stable")]] = np.arange(1, len(rows) + 1)
    inward = depth[heads] > depth[tails]
    opened, closed = (
        np.bincount(depth[ends[inward]], minlength=len(rows) + 1) for ends in (tails, heads)
    )
    across = np.cumsum(opened - closed)

    # The border may move by a few rows, so that strays on the wrong side of it tie nothing.
    slack = min(k // 2, len(rows) // 10)
    reached = max(int(np.sum(escape[rows] > _UNREACHED)), 4 * k)
    inside = across[slack + 1 : min(reached, 3 * len(rows) // 4) + 2]
    at_border = float(across[: slack + 1].min())
    return Tie(heads[leaves], tails[leaves], at_border, float(np.quantile(inside, 0.75)))
