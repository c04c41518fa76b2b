"""cluster_test on real tables: agreement with their labels, and with itself.

The folder holds labelled/*.npz, each with X and y, and clustering_suite.npz.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from benchmarks._labelled import SET_ASIDE, TUNING, labelled_tables
from benchmarks._tables import print_table
from benchmarks.calibration._peers import hdbscan, leiden
from benchmarks.calibration._rates import parse_arguments
from skmanifoldcheck import cluster_test
from skmanifoldcheck.inference._sample import prepare
from skmanifoldcheck.inference.clusters import find_clusters

Labelled = tuple[str, np.ndarray, np.ndarray]
# Tables whose classes are kinds of thing. They played no part in tuning, and are standardised.
UNSEEN = """
DAAG/ais/sex DAAG/possum/Pop dslabs/brca/y heplots/Diabetes/group heplots/Oslo/litho
ISLR/College/Private MASS/biopsy/class Stat2Data/BlueJays/KnownSex Stat2Data/Hawks/Species
Stat2Data/Kershaw/PitchType
"""


def labelled(folder: Path) -> Iterator[Labelled]:
    for path in sorted((folder / "labelled").glob("*.npz")):
        with np.load(path) as table:
            yield path.stem, table["X"].astype(float), table["y"]


def suite(folder: Path) -> Iterator[Labelled]:
    with np.load(folder / "clustering_suite.npz") as tables:
        for name in (name for name in tables if not name.endswith("_labels")):
            yield name, tables[name].astype(float), np.atleast_2d(tables[f"{name}_labels"])


def set_aside() -> Iterator[Labelled]:
    for name, X, y in labelled_tables(UNSEEN):
        yield name, scale(X), y


def agreement(y: np.ndarray, labels: np.ndarray) -> float:
    """The adjusted Rand index; of several labellings the best, leaving out their noise of 0."""
    if y.ndim == 1:
        return adjusted_rand_score(y, labels)
    return max(adjusted_rand_score(each[each > 0], labels[each > 0]) for each in y)


def reshuffled(X: np.ndarray, seed: int) -> np.ndarray:
    """The clusters under another internal order and undoing of rounding, which users never see."""
    return find_clusters(prepare(X, seed=seed)).labels


def agreement_rows(tables: Iterator[Labelled], *, each: bool = True) -> Iterator[list[str]]:
    scores = []
    for name, X, y in tables:
        result = cluster_test(X)
        others = [reshuffled(X, seed) for seed in (1, 2, 3)]
        scores.append(
            [agreement(y, labels) for labels in (result.labels, *others, leiden(X), hdbscan(X))]
        )
        if each:
            yield [name, str(result.count), *cells(scores[-1])]
    yield [f"mean of {len(scores)}", "", *cells(np.mean(scores, axis=0))]


def cells(scores: list[float]) -> list[str]:
    ours, *others, by_leiden, by_hdbscan = (f"{score:.2f}" for score in scores)
    return [ours, ", ".join(others), by_leiden, by_hdbscan]


def steadiness(name: str, entries: str) -> list[object]:
    """Among tables with clusters, those on which nine of ten runs agree on the count."""
    outcomes = []
    for _, X, _ in labelled_tables(entries):
        X, rng = scale(X), np.random.default_rng(0)
        if (result := cluster_test(X)).count > 1:
            seen = [cluster_test(rng.permutation(X), random_state=s).count for s in range(10)]
            hidden = [reshuffled(X, seed).max() + 1 for seed in range(10)]
            agree = [max(Counter(counts).values()) >= 9 for counts in (seen, hidden)]
            outcomes.append([*agree, not agree[1] and result.borderline])
    return [name, len(outcomes), *np.sum(outcomes, axis=0)]


def rare_group() -> list[int]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_000_000, 20))
    X[:30, 0] += 21
    return np.bincount(cluster_test(X).labels).tolist()


def main() -> None:
    run = parse_arguments(__doc__, draws=10)
    header = ["Clusters", "cluster_test", "Reshuffled", "Leiden", "HDBSCAN"]
    if run.data:
        print_table(["Tuned on", *header], agreement_rows(labelled(run.data)))
        print_table(["Clustering suite", *header], agreement_rows(suite(run.data), each=False))
    print_table(["Set aside", *header], agreement_rows(set_aside()))
    print_table(
        [
            "Tables",
            "With clusters",
            "Steady by seed and order",
            "Steady reshuffled",
            "Unsteady, called borderline",
        ],
        (steadiness(*each) for each in (("first list", TUNING), ("second list", SET_ASIDE))),
    )
    print(f"30 rows 21 deviations away, among a million: clusters of {rare_group()} rows")


if __name__ == "__main__":
    main()
