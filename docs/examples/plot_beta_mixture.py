"""
BetaMixture on its own
======================

Proportions, such as these synthetic methylation levels, pile up against 0 and 1, where a
Gaussian fits badly. ``BetaMixture`` has the interface of ``GaussianMixture`` and comparable
criteria. Exact zeros and ones are set apart as boundary mass, so they earn no component.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.mixture import GaussianMixture

from skmanifoldcheck import BetaMixture
from skmanifoldcheck.plotting import MixtureDisplay

rng = np.random.default_rng(0)
levels = np.r_[rng.beta(1.5, 14, 1500), rng.beta(12, 12, 600), rng.beta(16, 1.8, 900)][:, None]

# BIC finds the three states with Beta components. Gaussian ones need more, and fit worse.
counts = range(1, 8)
_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for family, marker in ((BetaMixture, "o"), (GaussianMixture, "s")):
    bic = [family(count, random_state=0).fit(levels).bic(levels) for count in counts]
    print(f"{family.__name__}: lowest BIC {min(bic):.0f}, with {counts[np.argmin(bic)]} components")
    left.plot(counts, bic, marker=marker, label=family.__name__)
left.set(xlabel="Components", ylabel="BIC (lower is better)")
left.legend()

with_zeros = np.vstack([levels, np.zeros((300, 1))])
mixture = BetaMixture(3).fit(with_zeros)
print("Means:", mixture.means_.ravel().round(2), "weights:", mixture.weights_.round(2))
print("Share of exact zeros and ones:", mixture.boundary_mass_[0].round(3))
MixtureDisplay.from_estimator(mixture, with_zeros, name="Methylation level", ax=right)
plt.show()
