"""The estimators' defaults: signal kept by PCA, the choice of a metric, and p-values."""

import warnings

import numpy as np
from scipy import stats
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from benchmarks._labelled import SET_ASIDE, TUNING, labelled_tables
from benchmarks._tables import print_table
from benchmarks.calibration._rates import parse_arguments, rate
from skmanifoldcheck import BetaMixture, CosineTSNE, GavishDonohoPCA
from skmanifoldcheck.inference import compare_embeddings

TOLERANCE = 0.03
METRICS = ["cosine", "euclidean"]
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


def searched_metric(X, **options):
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(
        mapping(**options), {"cosinetsne__metric": METRICS}, cv=folds, refit=False
    )
    return search.fit(X).best_params_["cosinetsne__metric"]


def inventions(check):
    """Whether the map has an invented gap, an invented ring, and either as a fault."""
    is_fault = any(finding.kind.startswith("invented") for finding in check.findings)
    return [*(any(table["status"] == "invented") for table in (check.gaps, check.rings)), is_fault]


def outcomes(X, y):
    maps = {metric: mapping(metric=metric).fit_transform(X) for metric in METRICS}
    accuracies = {metric: accuracy(Y, y) for metric, Y in maps.items()}
    good = {m: value >= max(accuracies.values()) - TOLERANCE for m, value in accuracies.items()}
    checks = compare_embeddings(scale(X), maps).checks
    default = mapping().fit(X)[-1].metric_
    invented = {metric: inventions(check) for metric, check in checks.items()}
    chosen = searched_metric(X)
    return {
        "PCA keeps the signal of standardised columns": keeps_signal(scale(X), y, "auto"),
        'The same with `noise="white"`': keeps_signal(scale(X), y, "white"),
        "PCA keeps the signal of raw columns": keeps_signal(X, y, "auto"),
        "The search picks a good metric": good[chosen],
        'The same with `score_metric="cosine"`': good[searched_metric(X, score_metric="cosine")],
        "The search picks cosine": chosen == "cosine",
        "The default metric is a good one": good[default],
        "The default is cosine": default == "cosine",
        "The cosine map has an invented gap": invented["cosine"][0],
        "The cosine map has an invented ring": invented["cosine"][1],
        "The default map has an invented gap": invented[default][0],
        "The default map has an invented ring": invented[default][1],
        "The default map misleads by either": invented[default][2],
        "The search's map has an invented gap": invented[chosen][0],
        "The search's map has an invented ring": invented[chosen][1],
        "The search's map misleads by either": invented[chosen][2],
    }


def real_rows():
    found = [[outcomes(X, y) for _, X, y in labelled_tables(part)] for part in (TUNING, SET_ASIDE)]
    for question in found[0][0]:
        yield question, *(f"{sum(o[question] for o in part)} of {len(part)}" for part in found)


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
    print_table(["Real labelled tables", "Used in tuning", "Set aside"], real_rows())
    print_table(["Planted", "Noise", "Kept", "`rank_`", '`noise="white"`'], rank_rows(seeds))
    columns = ["Effects", "Null share", "Mean error", "Within 0.03"]
    print_table([*columns, *(f"Realised at {level}" for level in LEVELS)], p_value_rows(seeds))
    if arguments.data:
        p = np.loadtxt(arguments.data / "hedenfalk_pvalues.csv", skiprows=1, ndmin=2)
        print(f"Hedenfalk's null share: {BetaMixture(uniform=True).fit(p).null_share_:.3f}")


if __name__ == "__main__":
    main()
