"""What each score takes from a block of rows, and how the blocks add up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._jit import inlined, kernel
from skmanifoldcheck._parallel import thread_map
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.metrics._pair import Block, MapPair
from skmanifoldcheck.metrics._ranks import Ranks, rank_rows, sort_rows

# The Shepard correlation ranks all pairs together: every pair up to this many, else a sample.
SHEPARD_PAIRS = 2**21
_SHARES = 16  # sums are split this many ways whatever the threads, and so round alike


class Score(NamedTuple):
    overall: float
    per_row: Floats


def mean_of_rows(per_row: Floats) -> Score:
    return Score(float(per_row.mean()), per_row)


def rank_penalty(ranks: Indices, k: int, n_rows: int) -> Floats:
    """How far each rank lies beyond k, where the worst possible neighbourhood averages 1."""
    return np.maximum(ranks - k, 0) * (2 / (2 * n_rows - 3 * k - 1))


def rnx_auc_of(n_rows: int) -> Callable[[Block], Floats]:
    """The function that gives each row's area under R_NX, over log K."""
    K = np.arange(1.0, n_rows - 1)
    share = 1 / K / np.sum(1 / K)
    chance = np.sum(share * K / (n_rows - 1 - K))
    # What one shared neighbour among the K nearest adds, summed from each K onwards.
    worth = np.r_[0, share * (n_rows - 1) / (K * (n_rows - 1 - K)), 0]
    tail, moment = (np.cumsum(w[::-1])[::-1].copy() for w in (worth, worth * np.arange(n_rows)))

    def area(block: Block) -> Floats:
        sums = np.empty(len(block.rows))
        _sum_shared(block.data.ranks.first, *block.map.ranks[1:], tail, moment, sums)
        return sums - chance

    return area


@kernel
def _sum_shared(
    data_rank: Indices, first: Indices, last: Indices, tail: Floats, moment: Floats, sums: Floats
) -> None:
    for row in range(len(sums)):
        total = 0.0
        for j in range(data_rank.shape[1]):
            rank, a, b = data_rank[row, j], first[row, j], last[row, j]
            if rank == 0:
                continue
            start, stop = max(rank, a), max(rank, b)
            total += tail[stop]
            if start < stop:  # within a tie in the map, the chance of a place rises with K
                ramp = moment[start] - moment[stop] - (a - 1) * (tail[start] - tail[stop])
                total += ramp / (b - a + 1)
        sums[row] = total


def triplet_accuracy_of(block: Block) -> Floats:
    """For each row, the share of pairs of other rows that the map puts in the data's order."""
    shares, tree = np.empty(len(block.rows)), np.empty(block.n_rows, dtype=np.int32)
    data, mapped = block.data.ranks, block.map.ranks
    _count_agreement(data.order, data.last, mapped.first, mapped.last, tree, shares)
    return shares


@kernel
def _count_agreement(
    order: Indices, data_last: Indices, first: Indices, last: Indices, tree: Indices, shares: Floats
) -> None:
    # Walk outwards in the data a tie at a time. A Fenwick tree holds the map ranks passed so far.
    n = len(tree)
    for row in range(len(shares)):
        for place in range(n):
            tree[place] = 0
        halves, pairs, start = 0, 0, 1
        while start < n:
            stop = data_last[row, order[row, start]] + 1
            for place in range(start, stop):
                a, b = first[row, order[row, place]], last[row, order[row, place]]
                nearer = _count_up_to(tree, a - 1)
                halves += nearer + (nearer if a == b else _count_up_to(tree, b))
            for place in range(start, stop):
                node = first[row, order[row, place]]
                while node < n:
                    tree[node] += 1
                    node += node & -node
            pairs += (stop - start) * (start - 1)
            start = stop
        shares[row] = halves / (2 * pairs) if pairs else 1.0


@inlined
def _count_up_to(tree: Indices, node: int) -> int:
    count = 0
    while node > 0:
        count += tree[node]
        node &= node - 1
    return count


def stress_terms(block: Block) -> Floats:
    """For each row, the sums of d^2, e^2, e (d - e) and (d - e)^2, over data and map distances.

    Both are in units of their own extent, so that no term of a good map cancels another.
    """
    data, mapped = block.data, block.map
    terms, unused = np.zeros((4, len(block.rows))), np.zeros((4, block.n_rows))
    _add_terms(data.values, 1 / data.unit, mapped.values, 1 / mapped.unit, terms, unused)
    return terms.T


def mutual_stress_terms(pair: MapPair, n_jobs: int | None) -> Floats:
    """The `stress_terms` of all rows, from each pair's distances measured once."""
    data, mapped = pair.data, pair.map

    def add_bands(bands: list[slice]) -> Floats:
        terms = np.zeros((4, pair.n_rows))
        for band in bands:
            d, e = (scored.space.between(band, slice(band.stop)) for scored in (data, mapped))
            repeats = ~np.tri(len(d), k=-1, dtype=bool)
            d[:, band][repeats] = e[:, band][repeats] = 0
            own = np.zeros((4, len(d)))
            _add_terms(d, 1 / data.unit, e, 1 / mapped.unit, own, terms)
            terms[:, band] += own
        return terms

    bands = pair.blocks()
    return np.sum(thread_map(add_bands, [bands[i::_SHARES] for i in range(_SHARES)], n_jobs), 0).T


@kernel(fastmath={"reassoc"})
def _add_terms(
    data: Floats, data_scale: float, mapped: Floats, map_scale: float, rows: Floats, columns: Floats
) -> None:
    for i in range(len(data)):
        dd = ee = er = rr = 0.0
        for j in range(data.shape[1]):
            d, e = max(data[i, j], 0.0) * data_scale, max(mapped[i, j], 0.0) * map_scale
            r = d - e
            dd, ee, er, rr = dd + d * d, ee + e * e, er + e * r, rr + r * r
            columns[0, j] += d * d
            columns[1, j] += e * e
            columns[2, j] += e * r
            columns[3, j] += r * r
        rows[0, i], rows[1, i], rows[2, i], rows[3, i] = dd, ee, er, rr


def stress_score(terms: Floats) -> Score:
    """Move every row's residual to the one scale that is best for the whole map."""
    data_squares, map_squares, products, residuals = terms.T
    growth = _ratio(products.sum(), map_squares.sum())
    residuals = np.maximum(residuals - 2 * growth * products + growth**2 * map_squares, 0)
    overall = np.sqrt(_ratio(residuals.sum(), data_squares.sum()))
    return Score(float(overall), np.sqrt(_ratio(residuals, data_squares)))


def shepard_pairs(block: Block, pair: MapPair) -> Floats:
    """Data and map distances of the block's share of the pairs, with shape (n_pairs, 2)."""
    n, rows = pair.n_rows, block.rows[:, None]
    size = max(1, SHEPARD_PAIRS // len(pair.rows))
    if len(pair.rows) == n and 2 * size >= n - 1:
        cells = np.flatnonzero(rows < np.arange(n))
    elif size >= n - 1:
        cells = np.flatnonzero(rows != np.arange(n))
    else:
        # Multiples of the golden ratio spread evenly, and keep time with no pattern in the rows.
        steps = ((rows * size + np.arange(size)) * (5**0.5 - 1) / 2 % 1 * (n - 1)).astype(np.intp)
        cells = ((rows + 1 + steps) % n + n * np.arange(len(rows))[:, None]).ravel()
    return np.c_[block.data.values.take(cells), block.map.values.take(cells)]


def shepard_score(pair: MapPair, distances: Floats) -> float:
    ranks = [
        rank_rows(sort_rows(values[None], scored.precision, np.median(scored.slack, keepdims=True)))
        for scored, values in zip((pair.data, pair.map), distances.T, strict=True)
    ]
    return float(rank_correlation(ranks[0], ranks[1], skip=0)[0])


def rank_correlation(a: Ranks, b: Ranks, *, skip: int) -> Floats:
    """Spearman's correlation of each row, without the ``skip`` lowest entries, which are shared."""
    middle = a.order.shape[1] - 1 + skip
    x, y = (np.add(r.first, r.last, dtype=np.float64) for r in (a, b))
    for doubled in x, y:
        doubled -= middle
        np.put_along_axis(doubled, a.order[:, :skip], 0, axis=1)
    return correlation(x, y)


def correlation(x: Floats, y: Floats) -> Floats:
    """Pearson's correlation of centred rows; 0 where one of them is constant."""
    return _ratio(np.vecdot(x, y), np.sqrt(np.vecdot(x, x) * np.vecdot(y, y))).clip(-1, 1)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.inf)
