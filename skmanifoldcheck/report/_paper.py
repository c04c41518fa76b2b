"""The analysis of Marchetti (2026), which describes a table but tests nothing."""

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False, kw_only=True)
class PaperAnalysis:
    """The paper's numbers. Each dict of arrays has the keys ``"euclidean"`` and ``"cosine"``.

    Attributes
    ----------
    dimension_rules : dict
        ``gavish_donoho``, ``kaiser``, ``elbow`` and ``participation_ratio``: upper bounds on the
        dimension of curved data.
    threshold : float
        The Gavish-Donoho threshold on the singular values.
    beta : float
        The table's aspect ratio, which sets that threshold.
    maps : dict of ndarray of shape (n_shown, 2)
        The t-SNE maps.
    perplexity : float
    kl_divergences : dict of float
    diagrams : dict of list of ndarray
        H0, H1 and H2.
    error_bounds : dict of float
        How far landmarks may have moved a bar of the shown rows' diagrams; 0 when exact.
    n_diagram_rows : int
    bottleneck, scale_free_bottleneck : list of float
        Between the two metrics' diagrams, for each degree.
    circle : CircleModel
    """

    dimension_rules: dict[str, float]
    threshold: float
    beta: float
    maps: dict[str, Floats]
    perplexity: float
    kl_divergences: dict[str, float]
    diagrams: dict[str, list[Floats]]
    error_bounds: dict[str, float]
    n_diagram_rows: int
    bottleneck: list[float]
    scale_free_bottleneck: list[float]
    circle: CircleModel

    def longest_bar(self, metric: str, degree: int) -> tuple[float, float] | None:
        """The birth and death of a diagram's longest finite bar."""
        bars = self.diagrams[metric][degree]
        finite = bars[np.isfinite(bars[:, 1])].tolist()
        return max(((b, d) for b, d in finite), key=lambda bar: bar[1] - bar[0], default=None)


def paper_analysis(X: Floats, spectrum: Spectrum, seed: int, n_jobs: int | None) -> PaperAnalysis:
    """Analyse centred rows, none of them zero; the spectrum is the whole table's."""
    estimators = [CosineTSNE(metric=m, random_state=seed) for m in METRICS]
    estimators += [
        RipsPersistence(m, max_dimension=2, n_landmarks=_MAX_DIAGRAM_ROWS) for m in METRICS
    ]
    estimators += [CircleModel(random_state=seed)]
    *fitted, circle = job_map(lambda estimator: estimator.fit(X), estimators, n_jobs)
    tsne, rips = (dict(zip(METRICS, pair, strict=True)) for pair in (fitted[:2], fitted[2:]))
    pairs = list(zip(*(rips[metric].diagrams_ for metric in METRICS), strict=True))
    signal = gavish_donoho_rank(spectrum)
    return PaperAnalysis(
        dimension_rules={
            "gavish_donoho": signal.rank,
            "kaiser": kaiser_dimension(spectrum),
            "elbow": elbow_dimension(spectrum),
            "participation_ratio": participation_ratio(spectrum),
        },
        threshold=signal.threshold,
        beta=signal.beta,
        maps={metric: model.embedding_ for metric, model in tsne.items()},
        perplexity=tsne["cosine"].perplexity_,
        kl_divergences={metric: model.kl_divergence_ for metric, model in tsne.items()},
        diagrams={metric: model.diagrams_ for metric, model in rips.items()},
        error_bounds={metric: model.error_bound_ for metric, model in rips.items()},
        n_diagram_rows=len(rips["euclidean"].landmarks_),
        bottleneck=[bottleneck_distance(a, b) for a, b in pairs],
        scale_free_bottleneck=[bottleneck_distance(a, b, scale_free=True) for a, b in pairs],
        circle=circle,
    )
