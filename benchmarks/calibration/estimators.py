"""The estimators' defaults: signal kept by PCA, the choice of a metric, and p-values."""

import warnings

import numpy as np
from scipy import stats
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from benchmarks._labelled import HELD_OUT, SET_ASIDE, TUNING, labelled_tables
from benchmarks._tables import print_table
from benchmarks.calibration._rates import parse_arguments, rate
from skmanifoldcheck import BetaMixture, CosineTSNE, GavishDonohoPCA
from skmanifoldcheck.inference import compare_embeddings

TOLERANCE = 0.03
METRICS = ["cosine", "euclidean"]
MANUAL_GRID = {"cosinetsne__perplexity": [30, 50], "cosinetsne__metric": METRICS}
LEVELS = (0.05, 0.1)
N_TESTS = 5_000


def accuracy(X, y):
    """Leave-one-out accuracy of the vote of five neighbours."""
    votes = y[NearestNeighbors(n_neighbors=5).fit(X).kneighbors(return_distance=False)]
    return np.mean(stats.mode(votes, axis=1).mode == y)


def keeps_signal(X, y, noise):
    return accuracy(GavishDonohoPCA(noise).fit_transform(X), y) >= accuracy(X, y) - TOLERANCE


def mapping(**options):
    return make_pipeline(StandardScaler(), GavishDonohoPCA(), CosineTSNE(**options))


def searched(X, grid, **options):
    folds = KFold(3, shuffle=True, random_state=0)
    return GridSearchCV(mapping(**options), grid, cv=folds).fit(X)


def searched_metric(X, **options):
    return searched(X, {"cosinetsne__metric": METRICS}, **options).best_estimator_[-1].metric


def outcomes(X, y):
    """A number for each question, and for each way to map the table."""
    default = mapping()
    maps = {
        "default": default.fit_transform(X),
        "plain": mapping(mend=False).fit_transform(X),
        **{metric: mapping(metric=metric).fit_transform(X) for metric in METRICS},
        "searched": searched(X, MANUAL_GRID).transform(X),
    }
    best = max(accuracy(maps[metric], y) for metric in METRICS)
    good = {name: accuracy(Y, y) >= best - TOLERANCE for name, Y in maps.items()}
    chosen = searched_metric(X)
    found = {
        "PCA keeps the signal of standardised columns": keeps_signal(scale(X), y, "auto"),
        'The same with `noise="white"`': keeps_signal(scale(X), y, "white"),
        "PCA keeps the signal of raw columns": keeps_signal(X, y, "auto"),
        "A search over the metric picks a good one": good[chosen],
        'The same with `score_metric="cosine"`': good[searched_metric(X, score_metric="cosine")],
        "That search picks cosine": chosen == "cosine",
        "The default is cosine": default[-1].metric_ == "cosine",
    }
    for name, check in compare_embeddings(scale(X), maps).checks.items():
        kinds = {finding.kind for finding in (*check.findings, *check.notes)}
        invents = bool(kinds & {"invented_clusters", "invented_loop"})
        found |= {
            f"{name}: good": good[name],
            f"{name}: invents clusters or a loop": invents,
            f"{name}: invents only a small lobe": "invented_lobe" in kinds and not invents,
            f"{name}: real gaps": sum(check.gaps["status"] == "real"),
        }
    return found


def real_rows():
    parts = TUNING, SET_ASIDE, HELD_OUT
    found = [[outcomes(X, y) for _, X, y in labelled_tables(part)] for part in parts]
    yield "Tables", *map(len, found)
    for question in found[0][0]:
        yield question, *(sum(o[question] for o in part) for part in found)


def rank_rows(seeds):
    for rows, columns, rank in (200, 6, 2), (100, 10, 2), (400, 25, 4), (80, 80, 3), (50, 400, 3):
        graded = np.geomspace(0.05, 2, columns)
        for name, noise, after in (
            ("even", 0.4, np.asarray),
            ("standardised", 0.15, scale),
            ("graded", graded, np.asarray),
        ):
            right = []
            for rng in map(np.random.default_rng, seeds):
                signal = rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, columns))
                X = after(signal + rng.normal(0, noise, signal.shape))
                auto, white = (GavishDonohoPCA(rule).fit(X) for rule in ("auto", "white"))
                right.append(np.array([auto.n_components_, auto.rank_, white.rank_]) == rank)
            yield f"{rows} x {columns}, rank {rank}", name, *map(rate, np.transpose(right))


def two_sided(z):
    return 2 * stats.norm.sf(np.abs(z))


EFFECTS = {
    "Beta(0.4, 9)": lambda rng, n: rng.beta(0.4, 9, n),
    "one-sided z, shift 2": lambda rng, n: stats.norm.sf(rng.normal(2, 1, n)),
    "two-sided z, shift 2": lambda rng, n: two_sided(rng.normal(2, 1, n)),
    "two-sided z, shift 3": lambda rng, n: two_sided(rng.normal(3, 1, n)),
    "two-sided z, shifts 2 to 7": lambda rng, n: two_sided(rng.normal(rng.uniform(2, 7, n))),
}


def p_value_outcome(effects, null_share, rng):
    """The null share's error, and the share of nulls in the longest list at each stated rate."""
    n_null = round(null_share * N_TESTS)
    p = np.r_[rng.random(n_null), effects(rng, N_TESTS - n_null)][:, None]
    mixture = BetaMixture(uniform=True).fit(p)
    rates = mixture.local_fdr(p)
    order = rates.argsort()
    stated = np.cumsum(rates[order]) / np.arange(1, N_TESTS + 1)
    lists = (order[stated <= level] for level in LEVELS)
    return mixture.null_share_ - null_share, *(np.sum(r < n_null) / max(len(r), 1) for r in lists)


def p_value_rows(seeds):
    cases = [(name, share) for name in EFFECTS for share in (0.5, 0.8, 0.95)]
    for name, share in [*cases, ("none", 1)]:
        effects = EFFECTS.get(name, lambda rng, n: [])
        draws = [p_value_outcome(effects, share, np.random.default_rng(seed)) for seed in seeds]
        errors, *realised = np.transpose(draws)
        close = f"{np.sum(np.abs(errors) <= TOLERANCE)} of {len(errors)}"
        yield name, share, f"{errors.mean():+.3f}", close, *(f"{r.mean():.3f}" for r in realised)


def main():
    arguments = parse_arguments(__doc__, draws=100)
    seeds = range(arguments.seed, arguments.seed + arguments.draws)
    warnings.simplefilter("ignore", UserWarning)
    print_table(["Real labelled tables", "Used in tuning", "Set aside", "Held out"], real_rows())
    print_table(["Planted", "Noise", "Kept", "`rank_`", '`noise="white"`'], rank_rows(seeds))
    columns = ["Effects", "Null share", "Mean error", "Within 0.03"]
    print_table([*columns, *(f"Realised at {level}" for level in LEVELS)], p_value_rows(seeds))
    if arguments.data:
        p = np.loadtxt(arguments.data / "hedenfalk_pvalues.csv", skiprows=1, ndmin=2)
        print(f"Hedenfalk's null share: {BetaMixture(uniform=True).fit(p).null_share_:.3f}")


if __name__ == "__main__":
    main()
