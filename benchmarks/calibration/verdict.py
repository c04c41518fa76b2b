"""How often the verdict on the PCA plot is the right word."""

from collections import Counter
from functools import partial

import numpy as np
from joblib import Parallel, delayed

from benchmarks._real import real_tables
from benchmarks._tables import print_table
from benchmarks.calibration._rates import parse_arguments, rate
from skmanifoldcheck import ManifoldCheck
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.inference import check_embedding


def shape(name, n_rows, seed, **options):
    return make_shape(name, n_rows, random_state=seed, **options).X


def flat(name, n_rows, seed):
    """A planar shape, turned at random among 12 columns with a little noise."""
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.normal(size=(12, 2)))[0].T
    return shape(name, n_rows, rng) @ axes + rng.normal(scale=0.02, size=(n_rows, 12))


def roll_from_the_side(n_rows, seed):
    """A rolled sheet so long that its axis is the first component."""
    return shape("swiss_roll", n_rows, seed) * [1, 1, 2.5]


FAMILIES = {
    "flat Gaussian blob": ("faithful", partial(shape, "flat_gaussian")),
    "flat disc": ("faithful", partial(flat, "disc")),
    "flat ring": ("faithful", partial(flat, "ring")),
    "flat clusters": ("faithful", partial(flat, "clusters")),
    "flat moons": ("faithful", partial(flat, "moons")),
    "round 10-D blob": ("incomplete", partial(shape, "round_gaussian")),
    "filled 4-cube": ("incomplete", partial(shape, "hypercube")),
    "hidden clusters": ("misleading", partial(shape, "hidden_clusters")),
    "hidden ring": ("misleading", partial(shape, "hidden_ring")),
    "helix, end on": ("misleading", partial(shape, "helix")),
    "rolled sheet, from the side": ("misleading", roll_from_the_side),
    "sphere": ("misleading", partial(shape, "sphere")),
}


def verdict(draw, n_rows, seed):
    X = draw(n_rows, seed)
    return check_embedding(X, compute_spectrum(X).project(X, 2), random_state=seed).verdict


def family_rows(seeds, jobs):
    for name, (right, draw) in FAMILIES.items():
        cells, wrong = [], Counter()
        for n_rows in (250, 700):
            words = Parallel(jobs)(delayed(verdict)(draw, n_rows, seed) for seed in seeds)
            cells.append(rate([word == right for word in words]))
            wrong.update(word for word in words if word != right)
        yield [name, right, *cells, ", ".join(f"{n} {word}" for word, n in wrong.items())]


def real_rows(folder):
    for table in real_tables(folder):
        check = ManifoldCheck().fit(table.X)
        counts = check.n_clusters_, check.n_loops_, check.n_voids_
        yield [table.name, check.verdict_, *counts, f"{check.dimension_:.2g}"]


def main():
    arguments = parse_arguments(__doc__, draws=30)
    seeds = range(arguments.seed, arguments.seed + arguments.draws)
    header = ["Family", "Right word", "250 rows, %", "700 rows, %", "Wrong words"]
    print_table(header, family_rows(seeds, arguments.jobs))
    if arguments.data:
        header = ["Table", "Verdict", "Clusters", "Loops", "Voids", "Dimension"]
        print_table(header, real_rows(arguments.data))


if __name__ == "__main__":
    main()
