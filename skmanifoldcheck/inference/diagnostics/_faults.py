"""What a map hides, invents or folds.

Two tests can disagree by chance, so a difference in counts is a fault only when a direct look
at the map's rows bears it out.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference.clusters._clusters import ClusterTest
from skmanifoldcheck.inference.diagnostics import _looks as looks
from skmanifoldcheck.inference.diagnostics._finding import Finding, counted, p_text
from skmanifoldcheck.inference.diagnostics._folds import chance_fold_share, whitened
from skmanifoldcheck.inference.holes._loops import LoopTest

_MAX_MIXING = 0.1  # blobs with a true valley between them mix about half as much
_NO_HINT = 0.5  # a p-value above this does not even suggest a loop


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """The tests of a table and of its map, and some ``rows`` of both to look at directly."""

    clusters: ClusterTest
    loops: LoopTest
    voids: ShapeTest
    map_clusters: ClusterTest
    map_loops: LoopTest
    fold_share: float
    rows: Indices
    points: Floats
    plane: Floats
    test_clusters: Callable[[Floats], ClusterTest]

    def faults(self) -> Iterator[Finding]:
        holes = [*self._hidden_loops(), *self._hidden_voids()]
        yield from self._hidden_clusters()
        yield from holes
        yield from self._invented_clusters()
        yield from self._invented_loops()
        if not holes:  # the two sides of a hidden hole are a fold too
            yield from self._folds()

    @cached_property
    def _square(self) -> Floats:
        return whitened(self.plane)

    @cached_property
    def _is_projection(self) -> bool:
        """A projection cannot tear the data, so a gap in it is a gap in the data."""
        plane = self._square
        shadow = _linear_fit(self.points, plane, max(2, len(plane) // 2))
        return bool(np.sum((plane - shadow) ** 2) < 1e-3 * np.sum(plane**2))

    @property
    def _is_folded(self) -> bool:
        return self.fold_share > chance_fold_share(len(self.rows))

    def _hidden_clusters(self) -> Iterator[Finding]:
        labels = self.clusters.labels[self.rows]
        seen_as = _majorities(labels, self.map_clusters.labels[self.rows])
        strangers = looks.mixing(self._square, labels)
        merged = [c for c, seen in seen_as.items() if list(seen_as.values()).count(seen) > 1]
        mixing = max((strangers[labels == cluster].mean() for cluster in merged), default=0.0)
        if mixing > _MAX_MIXING:
            yield Finding(
                "hidden_clusters",
                "The plot hides clusters: groups that are apart in the data overlap in it.",
                f"The data has {self.clusters.count} clusters ({p_text(self.clusters.pvalue)}). "
                f"In the plot, {mixing:.0%} of one cluster's neighbours belong to another.",
                "Colour the plot by cluster, or plot the directions that part the clusters.",
            )

    def _hidden_loops(self) -> Iterator[Finding]:
        if self.loops.count <= self.map_loops.count:
            return
        if not all(map(self._shows, self.loops.angles[self.rows].T)):
            yield Finding(
                "hidden_loop",
                "The plot hides a loop: the rows close round a hole that it does not show.",
                f"The data has {_loops(self.loops)}; the plot shows {_loops(self.map_loops)}.",
                "Describe the rows by their angle round the loop, not by their place in the plot.",
            )

    def _shows(self, angles: Floats) -> bool:
        return looks.keeps_order(self._square, angles) and looks.is_ring(self._square, angles)

    def _hidden_voids(self) -> Iterator[Finding]:
        if self.voids.count:
            yield Finding(
                "hidden_void",
                "The plot flattens a hollow shape: its front and back lie on top of each other.",
                f"The data encloses {counted(self.voids.count, 'void')} "
                f"({p_text(self.voids.pvalue)}), which no flat map can show.",
                "Look at the data in three or more dimensions.",
            )

    def _invented_clusters(self) -> Iterator[Finding]:
        if self.map_clusters.count == 1 or self._is_projection:
            return
        seen = self.map_clusters.labels[self.rows]
        origins = _majorities(seen, self.clusters.labels[self.rows])
        for cluster in set(origins.values()):
            pieces = [piece for piece, origin in origins.items() if origin == cluster]
            inside = np.isin(seen, pieces)
            torn = len(pieces) > 1 and any(
                looks.stands_apart(self.plane[seen == piece], self.plane[inside & (seen != piece)])
                for piece in pieces
            )
            if torn and not self._can_part(inside, seen[inside, None] == pieces):
                yield Finding(
                    "invented_clusters",
                    f"The plot invents clusters: it shows {self.map_clusters.count}, but tears "
                    "apart rows that form one piece in the data.",
                    f"The data has {counted(self.clusters.count, 'cluster')}, with no valley even "
                    "along the directions that best part the plot's pieces.",
                    "Do not read the gaps in this plot as groups.",
                )
                return

    def _can_part(self, inside: np.ndarray, membership: np.ndarray) -> bool:
        """Whether the data has a valley along the directions that best predict the pieces."""
        n_components = max(2, len(membership) // 10)
        shadow = _linear_fit(self.points[inside], membership[:, 1:].astype(float), n_components)
        return self.test_clusters(shadow).count > 1

    def _invented_loops(self) -> Iterator[Finding]:
        n_rings = sum(map(self._shows, self.map_loops.angles[self.rows].T))
        # A hole in a projection is a tunnel through the data, unless its rim only seems closed.
        hinted = self.loops.pvalue < _NO_HINT and self._is_projection and not self._is_folded
        if (n_rings > self.loops.count and not hinted) or self._is_hollowed_out():
            yield Finding(
                "invented_loop",
                "The plot invents a loop: it shows a closed ring that is not one in the data.",
                f"The data has {_loops(self.loops)}, but the plot's rows go round an empty middle.",
                "Do not read the ring as a cycle.",
            )

    def _is_hollowed_out(self) -> bool:
        """Whether one filled piece is drawn as a ring, even one too cracked to pass its test."""
        if self.loops.count or self.clusters.count > 1 or self._is_projection:
            return False
        x, y = (self.plane - (self.plane.min(axis=0) + self.plane.max(axis=0)) / 2).T
        angles = np.arctan2(y, x)
        leading = compute_spectrum(self.points).project(self.points, 2)
        return looks.is_ring(self.plane, angles) and not looks.is_ring(leading, angles)

    def _folds(self) -> Iterator[Finding]:
        if self._is_folded:
            yield Finding(
                "fold",
                "The plot folds the data: separate layers lie on top of each other in it.",
                f"{self.fold_share:.0%} of the plot's neighbours have empty space between them in "
                f"the data; filled shapes stay below {chance_fold_share(len(self.rows)):.0%}.",
                "Look from the side, or use a map that unrolls the data, such as t-SNE or Isomap.",
            )


def _loops(test: LoopTest) -> str:
    return f"{counted(test.count, 'loop')} ({p_text(test.pvalue)})"


def _majorities(groups: Indices, labels: Indices) -> dict[int, int]:
    """The commonest label in each group."""
    return {int(g): int(np.bincount(labels[groups == g]).argmax()) for g in np.unique(groups)}


def _linear_fit(points: Floats, targets: Floats, n_components: int) -> Floats:
    """The least-squares fit to the centred targets, from the points' leading components."""
    spectrum = compute_spectrum(points)
    kept = min(n_components, spectrum.numerical_rank)
    basis = spectrum.project(points, kept) / spectrum.singular_values[:kept]
    return basis @ (basis.T @ targets)
