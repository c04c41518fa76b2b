"""Whether a table keeps its counts and verdict when 5% of its cells are removed at random."""

from functools import partial

import numpy as np
from joblib import Parallel, delayed
from sklearn import datasets

from benchmarks._tables import print_table
from benchmarks.calibration._rates import parse_arguments, rate
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.inference import check_embedding
from skmanifoldcheck.tables import prepare_table

MISSING = 0.05
N_ROWS = 300
PLAIN = ("gaussian", "heavy_tailed", "skewed", "disc", "ratings", "arc")
STRUCTURED = ("clusters", "unequal_clusters", "moons", "ring", "figure_eight", "sphere")


def generated(name, seed):
    """In the shape's own few columns for even seeds, and turned among 20 for odd ones."""
    n_features = 20 if seed % 2 and name != "ratings" else None
    return make_shape(name, N_ROWS, n_features=n_features, random_state=seed).X


def result(X, standardize):
    X = prepare_table(X, standardize=standardize).X
    check = check_embedding(X, compute_spectrum(X).project(X, 2))
    return (check.clusters.count, check.loops.count, check.voids.count), check.verdict


def with_gaps(X, seed):
    return np.where(np.random.default_rng([seed, 1]).random(X.shape) < MISSING, np.nan, X)


def both_results(draw, seed):
    X = draw(seed)
    return result(X, False), result(with_gaps(X, seed), False)


def row(name, pairs, is_plain=False):
    alarms = [rate([r[0] != (1, 0, 0) for r in side]) for side in zip(*pairs, strict=True)]
    same_counts = rate([whole[0] == gappy[0] for whole, gappy in pairs])
    same = rate([whole == gappy for whole, gappy in pairs])
    return name, len(pairs), same_counts, same, *(alarms if is_plain else ("", ""))


def rows(seeds, jobs):
    for title, names in (("no structure", PLAIN), ("clusters, loops or voids", STRUCTURED)):
        pooled = []
        for name in names:
            draw = partial(generated, name)
            pairs = Parallel(jobs)(delayed(both_results)(draw, seed) for seed in seeds)
            pooled += pairs
            yield row(name, pairs, names is PLAIN)
        yield row(f"**all with {title}**", pooled, names is PLAIN)
    for name in ("iris", "wine", "breast_cancer"):
        X = getattr(datasets, f"load_{name}")().data
        whole = result(X, "auto")
        gappy = Parallel(jobs)(delayed(result)(with_gaps(X, seed), "auto") for seed in seeds)
        yield row(name, [(whole, found) for found in gappy])


if __name__ == "__main__":
    arguments = parse_arguments(__doc__, draws=20)
    seeds = range(arguments.seed, arguments.seed + arguments.draws)
    header = ("Table", "Draws", "Same counts", "And verdict", "False alarms, whole", "With gaps")
    print_table(header, rows(seeds, arguments.jobs))
