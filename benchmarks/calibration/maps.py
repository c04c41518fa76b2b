"""How often known faults are found in maps, and how well maps are ranked and chosen."""

import argparse
import warnings
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from joblib import Memory
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from benchmarks._labelled import HELD_OUT, SET_ASIDE, labelled_tables
from benchmarks._tables import print_table
from benchmarks.calibration import _damage as damage
from benchmarks.calibration._rates import rate
from skmanifoldcheck import CosineTSNE
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.inference.diagnostics import analyse_table, best_map, judge

CONTINUA = ("arc", "helix", "branches", "swiss_roll", "disc", "triangle", "gaussian")
# Shapes that a plane can show, besides those and the labelled tables.
PLANAR = ("hidden_clusters", "hidden_ring", "bent_ring", "cylinder", "clusters_on_octahedron")
GROUPS = ("generated", "shapes", "narrow", "held-out", "labelled")
HARM = 0.02  # trustworthiness lost
METHODS = ("PCA", "t-SNE", *["UMAP"] * bool(find_spec("umap")))


def draw_map(X, method, size=None, seed=0):
    """``size`` is the perplexity or the number of neighbours."""
    if method == "PCA":
        return PCA(2, random_state=seed).fit_transform(X)
    if method == "t-SNE":
        init = "random" if seed % 2 else "pca"
        options = {"perplexity": size or 30, "init": init, "random_state": seed}
        return CosineTSNE(metric="euclidean", mend=False, **options).fit_transform(X)
    from umap import UMAP

    with warnings.catch_warnings(action="ignore"):
        return UMAP(n_neighbors=size or 15, random_state=seed).fit_transform(X).astype(float)


def generated(seed):
    for n_columns, n_groups in ((5, 4), (30, 8)):
        X, labels = make_blobs(600, n_columns, centers=n_groups, cluster_std=1.5, random_state=seed)
        yield f"{n_groups} blobs", X, labels
    for name in ("disc", "swiss_roll"):
        yield name, make_shape(name, 600, random_state=seed).X, np.zeros(600, dtype=int)


def labelled(folder):
    for path in sorted(folder.glob("labelled/*.npz")):
        table = np.load(path)
        yield path.stem, table["X"].astype(float), np.unique(table["y"], return_inverse=True)[1]


def narrow(entries):
    for name, X, labels in labelled_tables(entries):
        yield name, scale(X), np.unique(labels, return_inverse=True)[1]


def analysed(X):
    return analyse_table(X, metric="euclidean", alpha=0.05, random_state=0, n_jobs=None)


def is_found(kind, check, original, rows):
    """Whether the check names a fault at these rows, where it named none in the original."""

    def named(check):
        if kind is damage.tear:
            return [*check.gaps["rows"][check.gaps["status"] == "invented"]]
        return [*check.joins["rows"][check.joins["kind"] != "touch"]]

    before = np.concatenate([[], *named(original)])
    new = (np.setdiff1d(at, before) if kind is not damage.tear else at for at in named(check))
    return any(len(at) >= 5 and rows[at.astype(int)].mean() > 0.5 for at in new)


def gaps_between_groups(check, labels, apart):
    """The status of each gap whose two pieces hold groups that are apart, but for strays."""
    for gap in check.gaps.itertuples():
        a, b = (np.bincount(labels[check.pieces == p], minlength=len(apart)) for p in gap[1:3])
        if apart[np.ix_(a >= 0.05 * a.sum(), b >= 0.05 * b.sum())].all():
            yield gap.status


def score_best(reference, checks, outcomes, name):
    scores = PCA(min(3, reference.X.shape[1]), random_state=0).fit_transform(reference.X)
    best = best_map(reference, checks, scores, "PCA")
    outcomes["Best map not misleading"][name].append(best.check.verdict != "misleading")
    holds = judge(reference, best.embedding).score >= max(c.score for c in checks.values())
    outcomes["Best map not below PCA or t-SNE"][name].append(holds)


def score_damage(tables, draw, n_draws, rng, outcomes):
    for name, X, labels in tables:
        reference, apart = analysed(X), damage.groups_apart(X, labels)
        originals = {method: judge(reference, draw(X, method)) for method in METHODS}
        for method, original in originals.items():
            case = f"{name}, {method}"
            if method != "PCA":
                folded = (original.joins["kind"] == "fold").any()
                outcomes["Undamaged t-SNE or UMAP called folded"][case].append(folded)
            for status in gaps_between_groups(original, labels, apart):
                outcomes["True gaps called invented"][case].append(status == "invented")
                outcomes["True gaps called real"][case].append(status == "real")
            kinds = damage.tear, damage.merge, damage.fold, damage.blur, damage.scatter
            for kind in kinds[:3] * (n_draws - 1) + kinds:
                if not (planted := kind(original.embedding, labels, apart, rng)):
                    continue
                check = judge(reference, planted[0])
                if kind in kinds[:3]:
                    found = is_found(kind, check, original, planted[1])
                    outcomes[f"Planted {kind.__name__}s found"][case].append(found)
                if kind is damage.fold:
                    harms = original.trustworthiness - check.trustworthiness >= HARM
                    which = "that harm" if harms else "that barely harm"
                    outcomes[f"Planted folds found, of those {which}"][case].append(found)
                pair = f"{case}, {kind.__name__}"
                outcomes["Damaged map ranked lower"][pair].append(check.score < original.score)
                lower = check.trustworthiness < original.trustworthiness
                outcomes["The same by trustworthiness alone"][pair].append(lower)
        score_best(reference, {m: originals[m] for m in METHODS[:2]}, outcomes, name)


def score_shapes(seeds, draw, outcomes):
    for name in CONTINUA + PLANAR:
        for seed in seeds:
            X = make_shape(name, 600, random_state=seed).X
            reference = analysed(X)
            for method in METHODS[1:] if name in CONTINUA else ():
                for size in (5, 10, 30) if method == "t-SNE" else (5, 15):
                    if damage.is_broken(Y := draw(X, method, size, seed)):
                        caught = (judge(reference, Y).gaps["status"] == "invented").any()
                        outcomes["Broken continua caught"][f"{name}, {method} {size}"].append(
                            caught
                        )
            checks = {method: judge(reference, draw(X, method)) for method in METHODS[:2]}
            score_best(reference, checks, outcomes, name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=2, help="of each fault and of each shape")
    parser.add_argument("--seed", type=int, default=2027, help="the first seed")
    parser.add_argument("--data", type=Path, help="a folder with labelled/NAME.npz")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the maps")
    parser.add_argument("--only", nargs="+", choices=GROUPS)
    parser.add_argument("--cases", action="store_true", help="print the cases that vary or fail")
    arguments = parser.parse_args()
    draw, seed = Memory(arguments.cache, verbose=0).cache(draw_map), arguments.seed
    tables = {"generated": generated(seed), "shapes": None, "narrow": narrow(SET_ASIDE)}
    tables["held-out"] = narrow(HELD_OUT)
    if arguments.data:
        tables["labelled"] = labelled(arguments.data)
    for group in arguments.only or tables:
        outcomes = defaultdict(lambda: defaultdict(list))
        if group == "shapes":
            score_shapes(range(seed, seed + arguments.draws), draw, outcomes)
        else:
            rng = np.random.default_rng(seed)
            score_damage(tables[group], draw, arguments.draws, rng, outcomes)
        rows = []
        for measure, cases in sorted(outcomes.items()):
            pooled = np.concatenate(list(cases.values()))
            usual = pooled.mean() > 0.5
            odd = [f"{c} {sum(v)}/{len(v)}" for c, v in cases.items() if set(v) != {usual}]
            rows.append([measure, len(pooled), rate(pooled), "; ".join(odd) * arguments.cases])
        print_table([group, "Cases", "%", "Exceptions"], rows)


if __name__ == "__main__":
    main()
