"""Map scores against scikit-learn and ZADU, or against plain SciPy where neither has one."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import kendalltau, rankdata
from sklearn import manifold
from sklearn.decomposition import PCA
from zadu import ZADU

from benchmarks.speed._race import Race, n_jobs
from skmanifoldcheck import metrics
from skmanifoldcheck.datasets import make_shape

K = 5


def mapped(n_rows, n_columns, shrink):
    shape = make_shape(
        "clusters", n_rows // shrink, n_features=n_columns, noise=0.1, random_state=0
    )
    return shape.X, PCA(2, random_state=0).fit_transform(shape.X), shape.labels


def zadu(*measures):
    """ZADU's own entry point, which shares distances and neighbours among its measures."""
    local = {"tnc", "lcmc", "nh"}
    spec = [{"id": name, "params": {"k": K} if name in local else {}} for name in measures]
    return lambda data: ZADU(spec, data[0]).measure(data[1], label=data[2])


def ours(function):
    return lambda data: function(*data[:2], n_jobs=n_jobs())


def plain_rnx_auc(data):
    n = len(data[0])
    ranks = [rankdata(cdist(A, A), "ordinal", axis=1) - 1 for A in data[:2]]
    sizes = np.arange(1, n - 1)
    recall = np.bincount(np.maximum(*ranks).ravel())[1:-1].cumsum() / (n * sizes)
    return np.average(((n - 1) * recall - sizes) / (n - 1 - sizes), weights=1 / sizes)


def plain_triplet_accuracy(data):
    rows = zip(*(cdist(A, A) for A in data[:2]), strict=True)
    return np.mean([(1 + kendalltau(d[d > 0], e[d > 0]).statistic) / 2 for d, e in rows])


def plain_dubious_rows(data):
    def reliability(X, Y):
        half, rows = len(X) // 2 + 1, zip(cdist(X, X), cdist(Y, Y), strict=True)
        return [np.corrcoef(e[d.argsort()][1:half], np.sort(e)[1:half])[0, 1] for d, e in rows]

    X, Y, _ = data
    null = reliability(X, np.random.default_rng(0).permutation(Y))
    return reliability(X, Y) < np.quantile(null, 0.05)


def races(job, contender, peers, sizes=((500, 50), (3_000, 50)), **options):
    return [
        Race(
            job, f"{n:,} x {p}", partial(mapped, n, p), contender, peers, warm_shrink=10, **options
        )
        for n, p in sizes
    ]


RACES = [
    *races(
        "Trustworthiness",
        ours(metrics.trustworthiness),
        {"scikit-learn": lambda data: manifold.trustworthiness(*data[:2])},
        sizes=[(500, 50), (5_000, 50), (5_000, 784)],
        targets={"scikit-learn": 5},
        quality=lambda data, score: score,
    ),
    *races("Continuity", ours(metrics.continuity), {"ZADU": zadu("tnc")}),
    *races("Neighbour recall", ours(metrics.neighbor_recall), {"ZADU": zadu("lcmc")}),
    *races(
        "Neighbourhood hit",
        lambda data: metrics.neighborhood_hit(*data[1:], n_jobs=n_jobs()),
        {"ZADU": zadu("nh")},
    ),
    *races("Shepard correlation", ours(metrics.shepard_correlation), {"ZADU": zadu("srho")}),
    *races("Stress", ours(metrics.stress), {"ZADU": zadu("sn_stress")}),
    *races("Area under R_NX", ours(metrics.rnx_auc), {"SciPy": plain_rnx_auc}),
    *races("Triplet accuracy", ours(metrics.triplet_accuracy), {"SciPy": plain_triplet_accuracy}),
    *races("Dubious rows", ours(metrics.dubious_rows), {"SciPy": plain_dubious_rows}),
    *races(
        "All eight map scores",
        lambda data: metrics.map_scores(*data, n_jobs=n_jobs()),
        {"ZADU, six of them": zadu("tnc", "lcmc", "nh", "srho", "sn_stress")},
    ),
]
