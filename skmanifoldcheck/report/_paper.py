"""The analysis of Marchetti (2026), which describes a table but tests nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension import (
    SignalRank,
    Spectrum,
    elbow_dimension,
    gavish_donoho_rank,
    kaiser_dimension,
    participation_ratio,
)
from skmanifoldcheck.embedding import TSNEGraph
from skmanifoldcheck.mixture import CircleModel
from skmanifoldcheck.topology import RipsPersistence, bottleneck_distance

METRICS = ("euclidean", "cosine")
_MAX_DIAGRAM_ROWS = 400
_PERPLEXITY = 30


@dataclass(frozen=True, eq=False)
class PaperAnalysis:
    """The paper's numbers, each computed when first read.

    Each dict of arrays has the keys ``"euclidean"`` and ``"cosine"``.
    """

    _X: Floats = field(repr=False)  # centred rows, none of them zero
    _spectrum: Spectrum = field(repr=False)  # of the whole table
    _seed: int
    _n_jobs: int | None

    @cached_property
    def dimension_rules(self) -> dict[str, float]:
        """``gavish_donoho``, ``kaiser``, ``elbow`` and ``participation_ratio``.

        They are upper bounds on the dimension of curved data.
        """
        return {
            "gavish_donoho": self._signal.rank,
            "kaiser": kaiser_dimension(self._spectrum),
            "elbow": elbow_dimension(self._spectrum),
            "participation_ratio": participation_ratio(self._spectrum),
        }

    @property
    def threshold(self) -> float:
        """The Gavish-Donoho threshold on the singular values."""
        return self._signal.threshold

    @property
    def beta(self) -> float:
        """The table's aspect ratio, which sets that threshold."""
        return self._signal.beta

    @property
    def maps(self) -> dict[str, Floats]:
        """The t-SNE maps, of shape (n_shown, 2)."""
        return {metric: points for metric, (points, _, _) in self._tsne.items()}

    @property
    def perplexity(self) -> float:
        """Of both maps."""
        return self._tsne["cosine"][2]

    @property
    def kl_divergences(self) -> dict[str, float]:
        """Each map's objective."""
        return {metric: divergence for metric, (_, divergence, _) in self._tsne.items()}

    @property
    def diagrams(self) -> dict[str, list[Floats]]:
        """H0, H1 and H2."""
        return {metric: model.diagrams_ for metric, model in self._rips.items()}

    @property
    def error_bounds(self) -> dict[str, float]:
        """How far landmarks may have moved a bar of the shown rows' diagrams; 0 when exact."""
        return {metric: model.error_bound_ for metric, model in self._rips.items()}

    @property
    def n_diagram_rows(self) -> int:
        """The rows or landmarks in each diagram."""
        return len(self._rips["euclidean"].landmarks_)

    @cached_property
    def bottleneck(self) -> list[float]:
        """Between the two metrics' diagrams, for each degree."""
        return [bottleneck_distance(*pair) for pair in zip(*self.diagrams.values(), strict=True)]

    @cached_property
    def scale_free_bottleneck(self) -> list[float]:
        """The same, with each diagram at its own scale."""
        pairs = zip(*self.diagrams.values(), strict=True)
        return [bottleneck_distance(*pair, scale_free=True) for pair in pairs]

    @cached_property
    def circle(self) -> CircleModel:
        """The cosine distances against those of a circle."""
        return CircleModel(random_state=self._seed).fit(self._X)

    def longest_bar(self, metric: str, degree: int) -> tuple[float, float] | None:
        """The birth and death of a diagram's longest finite bar."""
        bars = self.diagrams[metric][degree]
        finite = bars[np.isfinite(bars[:, 1])].tolist()
        return max(((b, d) for b, d in finite), key=lambda bar: bar[1] - bar[0], default=None)

    @cached_property
    def _signal(self) -> SignalRank:
        return gavish_donoho_rank(self._spectrum)

    @cached_property
    def _tsne(self) -> dict[str, tuple[Floats, float, float]]:
        return self._by_metric(partial(_tsne, self._X, self._seed))

    @cached_property
    def _rips(self) -> dict[str, RipsPersistence]:
        return self._by_metric(partial(_rips, self._X))

    def _by_metric(self, job: Callable[[str], Any]) -> dict[str, Any]:
        return dict(zip(METRICS, job_map(job, METRICS, self._n_jobs), strict=True))


def _tsne(X: Floats, seed: int, metric: str) -> tuple[Floats, float, float]:
    """A map, its objective and its perplexity."""
    graph = TSNEGraph(X, metric=metric, max_perplexity=_PERPLEXITY)
    points, divergence = graph.embed(_PERPLEXITY, random_state=seed)
    return points, divergence, graph.usable_perplexity(_PERPLEXITY)


def _rips(X: Floats, metric: str) -> RipsPersistence:
    return RipsPersistence(metric, max_dimension=2, n_landmarks=_MAX_DIAGRAM_ROWS).fit(X)
