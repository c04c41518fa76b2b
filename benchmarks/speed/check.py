"""The whole check on rings, against what the paper computes; `goals` has real tables."""

from benchmarks.speed._race import Race, n_jobs
from skmanifoldcheck import ManifoldCheck
from skmanifoldcheck.datasets import make_shape


def ring(n_rows, n_columns):
    def make(shrink):
        return make_shape("ring", n_rows // shrink, n_features=n_columns, random_state=77).X

    return make


def check(X):
    return ManifoldCheck(n_jobs=n_jobs()).fit(X)


def open_tsne(X):
    from openTSNE import TSNE

    return TSNE(metric="cosine", n_jobs=n_jobs(), random_state=0).fit(X[:20_000])


def map_and_diagrams(X):
    """What the paper computes, with no test."""
    from gudhi.sklearn.rips_persistence import RipsPersistence
    from scipy.spatial.distance import pdist, squareform

    matrices = [squareform(pdist(X, metric)) for metric in ("euclidean", "cosine")]
    rips = RipsPersistence(1, input_type="full distance matrix", n_jobs=n_jobs())
    return open_tsne(X), rips.fit_transform(matrices)


PAPER = {"openTSNE and gudhi": map_and_diagrams}
YARDSTICK = {"openTSNE on 20,000 rows": open_tsne}

RACES = [
    Race("ManifoldCheck", "ring, 100 x 9", ring(100, 9), check, PAPER),
    Race(
        "ManifoldCheck",
        "ring, 1,000 x 9",
        ring(1000, 9),
        check,
        PAPER,
        {"fastest": 2},
        warm_shrink=5,
    ),
    *(
        Race("ManifoldCheck", f"ring, {n:,} x 50", ring(n, 50), check, warm_shrink=n // 200)
        for n in (1_000, 10_000, 100_000)
    ),
    Race(
        "ManifoldCheck",
        "ring, 1,000,000 x 50",
        ring(1_000_000, 50),
        check,
        YARDSTICK,
        {"fastest": 1},
        warm_shrink=5000,
        slow=True,
    ),
]
