"""A table and its map, read as blocks of distances from some rows to all rows."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck._parallel import row_blocks, thread_map
from skmanifoldcheck._validation import Indices, Table, check_size, check_table
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.metrics._ranks import Distances, ScoredSpace

MAX_PAIRS = 10**10

Result = TypeVar("Result")


class MapPair:
    """The data, its map, and the rows to score."""

    def __init__(self, X: Table, Y: Table, metric: Metric, rows: ArrayLike | None) -> None:
        X = check_table(X, min_rows=3, accept_sparse=True)
        Y = check_table(Y, name="Y")
        self.n_rows = X.shape[0]
        if len(Y) != self.n_rows:
            raise ValueError(f"X has {self.n_rows} rows but its map Y has {len(Y)}.")
        self.rows = chosen_rows(rows, self.n_rows)
        check_pairs(len(self.rows), self.n_rows)
        self.data, self.map = (
            ScoredSpace(X, metric, self.rows),
            ScoredSpace(Y, "euclidean", self.rows),
        )
        if self.data.extent == 0:
            raise ValueError("All rows of X are at distance 0, so no map of it can be scored.")

    def sweep(
        self, function: Callable[["Block"], Result], n_jobs: int | None, *, local: bool = False
    ) -> list[Result]:
        """Apply a function to each block in turn; no block outlives its call."""
        return thread_map(lambda part: function(Block(self, part)), self.blocks(local), n_jobs)

    def blocks(self, local: bool = False) -> list[slice]:
        """Runs of the scored rows, whose distances are held at once."""
        # Once it has freed this much, glibc keeps a block's memory for the next one. Otherwise it
        # asks the system each time, and the page faults take as long as the scores.
        np.empty(2**21)
        # Sorting likes blocks that fit the cache; local scores like rows enough for a product.
        budget = max(2**20 if local else 2**17, min(32 * self.n_rows, 2**22))
        return row_blocks(len(self.rows), self.n_rows, budget=budget)


class Block:
    """The distances from some scored rows, in the data and in the map."""

    def __init__(self, pair: MapPair, part: slice) -> None:
        self.data, self.map = Distances(pair.data, part), Distances(pair.map, part)
        self.part, self.rows, self.n_rows = part, pair.rows[part], pair.n_rows


def chosen_rows(rows: ArrayLike | None, n_rows: int) -> Indices:
    """Row numbers, from row numbers, a mask, or None for all."""
    if rows is None:
        return np.arange(n_rows)
    try:
        chosen = np.arange(n_rows)[np.asarray(rows)]
    except IndexError as error:
        raise ValueError(f"rows must be row numbers or a mask: {error}") from None
    if chosen.ndim != 1 or chosen.size == 0:
        raise ValueError(f"rows must list at least one row; got {rows!r}.")
    return chosen


def check_pairs(n_scored: int, n_rows: int) -> None:
    way_out = "pass a sample of row numbers as rows="
    check_size(n_scored * n_rows, MAX_PAIRS, "A map score", way_out, unit="pairs of rows")
