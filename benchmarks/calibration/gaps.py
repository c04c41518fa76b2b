"""Whether a table keeps its counts and verdict when 5% of its cells are removed at random."""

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


def with_fewer_rows(X, seed):
    """A control, which loses as much of the table and fills nothing."""
    return X[np.random.default_rng([seed, 2]).random(len(X)) >= MISSING]


def compare(X, seed, standardize):
    tables = (X, with_gaps(X, seed), with_fewer_rows(X, seed))
    return [result(table, standardize) for table in tables]


def row(name, draws, is_plain=False):
    whole, gappy, _ = zip(*draws, strict=True)
    alarms = [rate([counts != (1, 0, 0) for counts, _ in side]) for side in (whole, gappy)]
    same = [rate([draw[0] == draw[k] for draw in draws]) for k in (1, 2)]
    return name, len(draws), *same, *(alarms if is_plain else ("", ""))


def rows(seeds, jobs):
    for title, names in (("no structure", PLAIN), ("clusters, loops or voids", STRUCTURED)):
        pooled = []
        for name in names:
            draws = Parallel(jobs)(delayed(compare)(generated(name, s), s, False) for s in seeds)
            pooled += draws
            yield row(name, draws, names is PLAIN)
        yield row(f"**all with {title}**", pooled, names is PLAIN)
    for name in ("iris", "wine", "breast_cancer"):
        X = getattr(datasets, f"load_{name}")().data
        yield row(name, Parallel(jobs)(delayed(compare)(X, seed, "auto") for seed in seeds))


if __name__ == "__main__":
    arguments = parse_arguments(__doc__, draws=20)
    seeds = range(arguments.seed, arguments.seed + arguments.draws)
    header = ["Table", "Draws", "Same with gaps", "Same with fewer rows"]
    print_table([*header, "False alarms, whole", "With gaps"], rows(seeds, arguments.jobs))
