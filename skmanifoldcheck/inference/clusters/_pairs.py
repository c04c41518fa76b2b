"""What is known of every pair of groups, from the borders that were tested."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference._density import NEGLIGIBLE
from skmanifoldcheck.inference.clusters._borders import Border

STATUSES = np.array(["connected", "undecided", "separate"])


class Profile(NamedTuple):
    """The rows across a border.

    Attributes
    ----------
    rows : ndarray of shape (n_rows,)
        The rows that were counted.
    scores : ndarray of shape (n_rows,)
        Their held-out discriminant scores, with the medians of the two sides at -1 and 1.
    valley : tuple of float
        The ends of the window that was tested.
    """

    rows: Indices
    scores: Floats
    valley: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Pairs:
    """For each pair of groups, the deepest valley that every way between them must cross."""

    table: pd.DataFrame
    borders: list[Border] = field(repr=False)
    deciding: Indices = field(repr=False)  # for each row of the table, its border

    def profile(self, a: Any, b: Any) -> Profile:
        first, second = self.table.a, self.table.b
        found = self.deciding[((first == a) & (second == b)) | ((first == b) & (second == a))]
        if not found.size or found[0] < 0:
            raise ValueError(f"No border was tested between {a!r} and {b!r}.")
        border = self.borders[found[0]]
        return Profile(border.rows, border.scores, tuple(border.valley.window.tolist()))


def ends_of(border: Border, labels: Indices) -> list[int]:
    """The group that holds most of each side."""
    return [int(np.bincount(labels[side]).argmax()) for side in border.sides]


def status_of(border: Border, alpha: float) -> int:
    """The index in `STATUSES`."""
    if border.valley.pvalue <= alpha:
        return 2
    return int(border.valley.estimate(alpha).low < NEGLIGIBLE)


def pairs_of(
    borders: list[Border], ends: list[list[int]], names: np.ndarray, alpha: float
) -> Pairs:
    """Join the groups across their borders, weakest first, as in single linkage.

    A pair is decided by the border that first joins it; one that none joins is undecided.
    """
    statuses = [status_of(border, alpha) for border in borders]
    ratios = [border.valley.estimate(alpha) for border in borders]
    deciding, component = np.full((len(names),) * 2, -1), np.arange(len(names))
    adjacent = np.zeros(deciding.shape, dtype=bool)
    for index in sorted(
        range(len(borders)), key=lambda i: (statuses[i], -ratios[i].pvalue, -ratios[i].low)
    ):
        a, b = ends[index]
        if component[a] != component[b]:
            left, right = component == component[a], component == component[b]
            deciding[np.ix_(left, right)] = deciding[np.ix_(right, left)] = index
            adjacent[a, b] = adjacent[b, a] = True
            component[right] = component[a]
    upper = np.triu_indices(len(names), 1)
    figures = np.array([*ratios, (np.nan, 0, np.inf, 1)])[deciding[upper]]
    table = pd.DataFrame(
        {
            "a": names[upper[0]],
            "b": names[upper[1]],
            "status": STATUSES[np.array([*statuses, 1])[deciding[upper]]],
            **dict(zip(("ratio", "ratio_low", "ratio_high", "pvalue"), figures.T, strict=True)),
            "adjacent": adjacent[upper],
        }
    )
    return Pairs(table, borders, deciding[upper])


def by_size(labels: Indices) -> Indices:
    """The labels renumbered from 0 for the largest group; ties go to the earliest row."""
    _, first, inverse, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.lexsort([first, -sizes]).argsort()[inverse]
