"""BetaMixture at its defaults against Gaussian mixtures with as many components."""

from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.speed._race import Race, n_jobs
from skmanifoldcheck import BetaMixture

_STATES = np.array([[2.0, 14.0], [11.0, 2.5], [6.0, 6.0]])  # a and b, as in methylation levels
_EFFORT = ("n_init", "tol", "max_iter")


def _levels(n_rows: int, n_columns: int, k: int, decimals: int | None, shrink: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    a, b = _STATES[rng.integers(k, size=n_rows // shrink)].T
    X = rng.beta(a[:, None], b[:, None], (len(a), n_columns))
    return X if decimals is None else X.round(decimals)


def _race(
    n_rows: int, n_columns: int, k: int, target: float | None = None, decimals: int | None = None
) -> Race:
    gaussian = partial(GaussianMixture, k, random_state=0)
    if n_columns > 100:  # too many for full covariances
        gaussian = partial(gaussian, covariance_type="diag")
    peers = {"GaussianMixture": lambda X: gaussian().fit(X)}
    if n_rows < 1_000_000:  # beyond that, this peer would take most of the benchmark's time
        thorough = {name: BetaMixture().get_params()[name] for name in _EFFORT}
        peers["with as many starts, as converged"] = lambda X: gaussian(**thorough).fit(X)
    if 1 < n_columns <= 100:
        peers["diagonal GaussianMixture"] = lambda X: gaussian(covariance_type="diag").fit(X)
    return Race(
        job=f"BetaMixture, {k} components",
        data=f"{n_rows:,} x {n_columns:,}"
        + (f", rounded to {10.0**-decimals}" if decimals else ""),
        make=partial(_levels, n_rows, n_columns, k, decimals),
        ours=lambda X: BetaMixture(k, n_jobs=n_jobs()).fit(X),
        peers=peers,
        targets={"GaussianMixture": target} if target else {},
        quality=lambda X, mixture: mixture.score(X),
        warm_shrink=max(1, n_rows // 5_000),
    )


RACES = [
    _race(1_000, 1, 2),
    _race(1_000_000, 1, 2, target=3),
    _race(1_000_000, 1, 3, target=3),
    _race(125_000, 8, 3, target=3),
    _race(200, 5_000, 3),
    _race(1_000_000, 1, 3, decimals=2),
    _race(50_000, 8, 3, decimals=1),
]
