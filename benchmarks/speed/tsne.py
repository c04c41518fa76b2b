"""t-SNE: fitting, placing new rows and a grid search. Quality is the 10-neighbour recall.

Rows are scaled to unit length, so that the peers' Euclidean distance poses the same problem as
our cosine distance. The slow races need Debian's dataset-fashion-mnist, or its files in the
folder that FASHION_MNIST names.
"""

import gzip
import os
from functools import partial
from pathlib import Path

import numpy as np
import openTSNE
import openTSNE.sklearn
from joblib import parallel_config
from sklearn import manifold
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from benchmarks.speed._race import Race, n_jobs
from skmanifoldcheck import CosineTSNE
from skmanifoldcheck.datasets import make_shape

GRID = {"perplexity": [5, 10, 20, 30, 40, 50], "metric": ["cosine", "euclidean"]}


def digits(n_rows):
    return normalize(load_digits().data[:n_rows])


def ring(n_rows):
    return normalize(make_shape("ring", n_rows, n_features=9, random_state=0).X)


def fashion(n_rows):
    folder = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
    files = [folder / f"{part}-images-idx3-ubyte.gz" for part in ("train", "t10k")]
    pixels = b"".join(gzip.decompress(file.read_bytes())[16:] for file in files)
    return np.frombuffer(pixels, np.uint8).reshape(-1, 784)[:n_rows]


def fashion_components(n_rows):
    pca = PCA(50, svd_solver="covariance_eigh")
    return normalize(pca.fit_transform(fashion(n_rows).astype(np.float32)).astype(float))


def blobs(n_rows):
    return make_blobs(n_rows, 50, centers=30, random_state=0)[0]


def sized(table, n_rows):
    return lambda shrink: table(n_rows // shrink)


def shared_neighbors(X, Y, X_asked, Y_asked, skip=0):
    """The share of the 10 nearest rows under cosine distance that are also nearest on the map."""
    search = NearestNeighbors(n_neighbors=10 + skip)
    in_data = search.fit(normalize(X)).kneighbors(normalize(X_asked))[1][:, skip:]
    on_map = search.fit(np.array(Y)).kneighbors(np.array(Y_asked))[1][:, skip:]
    return (in_data[:, :, None] == on_map[:, None]).sum() / in_data.size


def recall(X, Y):
    rows = slice(None, None, -(-len(X) // 5_000))
    return shared_neighbors(X, Y, X[rows], np.array(Y)[rows], skip=1)


def ours(X):
    return CosineTSNE(metric="cosine", n_jobs=n_jobs()).fit_transform(X)


def open_tsne(X):
    return openTSNE.TSNE(n_jobs=n_jobs(), random_state=0).fit(X)


def scikit_learn(X):
    return manifold.TSNE(n_jobs=n_jobs(), random_state=0).fit_transform(X)


def h2pack(X):
    from tsne_h2pack import TSNE

    return TSNE(knn_method="exact", n_jobs=n_jobs(), random_state=0).fit_transform(X)


def fitting(table, name, n_rows):
    # Outside these ranges the two would take most of the benchmark's time.
    peers = {"openTSNE": open_tsne}
    peers |= {"scikit-learn": scikit_learn} if n_rows <= 5_000 else {}
    peers |= {"tsne-h2pack": h2pack} if n_rows >= 5_000 else {}
    return Race(
        "t-SNE",
        f"{name}, {n_rows:,} rows",
        sized(table, n_rows),
        ours,
        peers,
        targets={"fastest": 2, "openTSNE": 5 if n_rows >= 1_000 else 3},
        quality=recall,
        warm_shrink=n_rows // 150,
        slow=n_rows >= 5_000,
    )


def fitted_maps(table, n_rows, shrink):
    X, new = np.split(table(n_rows // shrink), 2)
    models = {"ours": CosineTSNE(metric="cosine", n_jobs=n_jobs()).fit(X), "openTSNE": open_tsne(X)}
    return X, new, models


def place(name, data):
    _, new, models = data
    placed = models[name].transform(new)
    return getattr(models[name], "embedding_", models[name]), placed


def placing(table, name, n_rows):
    return Race(
        "t-SNE transform",
        f"{name}, {n_rows:,} rows on as many",
        partial(fitted_maps, table, 2 * n_rows),
        partial(place, "ours"),
        {"openTSNE": partial(place, "openTSNE")},
        targets={"openTSNE": 3},
        quality=lambda data, maps: shared_neighbors(data[0], maps[0], data[1], maps[1]),
        warm_shrink=n_rows // 100,
        slow=n_rows > 1_000,
    )


def grid_search(estimator, X):
    """The best held-out recall over the grid, with a quarter of the rows held out."""
    held_out, fitted = np.split(np.arange(len(X)), [len(X) // 4])

    def score(model, new, y=None):
        placed = model.transform(new)
        return shared_neighbors(X[fitted], model.embedding_, new, placed)

    search = GridSearchCV(
        estimator, GRID, scoring=score, cv=[(fitted, held_out)], refit=False, n_jobs=n_jobs()
    )
    # As by default: the workers would otherwise each inherit this run's whole thread count.
    with parallel_config("loky", inner_max_num_threads=1):
        return search.fit(X).best_score_


RACES = [
    fitting(digits, "digits", 150),
    fitting(ring, "ring in 9-D", 1_000),
    fitting(digits, "digits", 1_797),
    *(fitting(fashion_components, "Fashion-MNIST in 50-D", n) for n in (5_000, 20_000, 70_000)),
    placing(digits, "digits", 200),
    placing(fashion_components, "Fashion-MNIST in 50-D", 3_000),
    Race(
        "t-SNE grid search, 12 points",
        "digits, 1,000 rows",
        sized(digits, 1_000),
        partial(grid_search, CosineTSNE(metric="cosine")),
        {"openTSNE": partial(grid_search, openTSNE.sklearn.TSNE(random_state=0))},
        targets={"openTSNE": 3},
        quality=lambda X, best_score: best_score,
        warm_shrink=4,
    ),
    *(
        Race("t-SNE at scale", name, make, ours, quality=recall, warm_shrink=200, slow=True)
        for name, make in [
            ("Fashion-MNIST, 70,000 x 784", sized(fashion, 70_000)),
            ("blobs, 10 thousand x 50", sized(blobs, 10_000)),
            ("blobs, 100 thousand x 50", sized(blobs, 100_000)),
            ("blobs, a million x 50", sized(blobs, 1_000_000)),
        ]
    ),
]
