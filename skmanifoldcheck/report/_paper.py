"""The analysis of Marchetti (2026), which describes a table but tests nothing."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension import (
    Spectrum,
    elbow_dimension,
    gavish_donoho_rank,
    kaiser_dimension,
    participation_ratio,
)
from skmanifoldcheck.embedding import CosineTSNE
from skmanifoldcheck.inference import CircleModel
from skmanifoldcheck.topology import RipsPersistence, bottleneck_distance

METRICS = ("euclidean", "cosine")
_MAX_DIAGRAM_ROWS = 400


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
            "gavish_donoho": gavish_donoho_rank(self._spectrum).rank,
            "kaiser": kaiser_dimension(self._spectrum),
            "elbow": elbow_dimension(self._spectrum),
            "participation_ratio": participation_ratio(self._spectrum),
        }

    @property
    def threshold(self) -> float:
        """The Gavish-Donoho threshold on the singular values."""
        return gavish_donoho_rank(self._spectrum).threshold

    @property
    def beta(self) -> float:
        """The table's aspect ratio, which sets that threshold."""
        return gavish_donoho_rank(self._spectrum).beta

    @property
    def maps(self) -> dict[str, Floats]:
        """The t-SNE maps, of shape (n_shown, 2)."""
        return {metric: model.embedding_ for metric, model in self._tsne.items()}

    @property
    def perplexity(self) -> float:
        """Of both maps."""
        return self._tsne["cosine"].perplexity_

    @property
    def kl_divergences(self) -> dict[str, float]:
        """Each map's objective."""
        return {metric: model.kl_divergence_ for metric, model in self._tsne.items()}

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
    def _tsne(self) -> dict[str, CosineTSNE]:
        return self._fitted([CosineTSNE(metric=m, random_state=self._seed) for m in METRICS])

    @cached_property
    def _rips(self) -> dict[str, RipsPersistence]:
        options: dict[str, Any] = {"max_dimension": 2, "n_landmarks": _MAX_DIAGRAM_ROWS}
        return self._fitted([RipsPersistence(metric, **options) for metric in METRICS])

    def _fitted(self, estimators: list[Any]) -> dict[str, Any]:
        X = self._X
        fitted = job_map(lambda estimator: estimator.fit(X), estimators, self._n_jobs)
        return dict(zip(METRICS, fitted, strict=True))
