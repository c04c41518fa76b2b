"""
The paper's analysis, from start to end
=======================================

Marchetti's *Beyond Explained Variance* (arXiv:2605.13520) studies 9 measurements of 88 fossil
teeth. This example follows every step on a **synthetic** table: a Gaussian blob with the same
size and leading singular values. It is not the fossil data, and it holds no ring.
"""

import matplotlib.pyplot as plt
import numpy as np

from skmanifoldcheck import (
    CircleModel,
    CosineTSNE,
    ElbowID,
    GavishDonohoPCA,
    KaiserID,
    ManifoldCheck,
    ParticipationRatioID,
    RipsPersistence,
    plotting,
)
from skmanifoldcheck.datasets import make_paper_spectrum
from skmanifoldcheck.topology import bottleneck_distance

X = make_paper_spectrum(random_state=0)
metrics = ("euclidean", "cosine")

# %%
# How many components?
# --------------------
# All four linear rules say two. For curved data that is an upper bound on the dimension.

pca = GavishDonohoPCA(noise="white").fit(X)
elbow = ElbowID().fit(X)
print("Explained variance:", pca.explained_variance_ratio_.round(3))
print(f"Gavish-Donoho: {pca.rank_}, at the threshold {pca.threshold_:.2f}")
for rule in (elbow, KaiserID().fit(X), ParticipationRatioID().fit(X)):
    print(f"{type(rule).__name__}: {rule.n_components_}")

_, axes = plt.subplots(1, 3, figsize=(11, 3.5), layout="constrained")
plotting.ReconstructionErrorDisplay.from_estimator(elbow, ax=axes[0])
plotting.MarchenkoPasturDisplay.from_estimator(pca, ax=axes[1])
_ = plotting.SingularValueDisplay.from_estimator(pca, ax=axes[2])

# %%
# Curves and maps
# ---------------
# The Andrews curves form no bands, so there is no sign of clusters. Four rows with close curves
# stay close in every map. Under cosine distance, t-SNE draws a ring.

close = np.argsort(np.linalg.norm(X - X[pca.transform(X)[:, 0].argmin()], axis=1))[:4]

_, axes = plt.subplots(2, 2, figsize=(9, 7), layout="constrained")
plotting.AndrewsDisplay.from_data(X, highlight=close, ax=axes[0, 0])
plotting.MapDisplay.from_estimator(pca, X, highlight=close, ax=axes[0, 1])
for ax, metric in zip(axes[1], metrics, strict=True):
    tsne = CosineTSNE(perplexity=29, metric=metric).fit(X)
    plotting.MapDisplay.from_estimator(tsne, highlight=close, ax=ax)
    ax.set_title(f"t-SNE, {metric}")

# %%
# Persistent homology
# -------------------
# One loop stands out under cosine distance. The raw bottleneck distances between the two
# metrics' diagrams mostly measure their units; the scale-free ones do not.

rips = [RipsPersistence(metric, max_dimension=2).fit(X) for metric in metrics]
for degree, (a, b) in enumerate(zip(rips[0].diagrams_, rips[1].diagrams_, strict=True)):
    raw, free = bottleneck_distance(a, b), bottleneck_distance(a, b, scale_free=True)
    print(f"H{degree}: bottleneck {raw:.3f}, scale-free {free:.3f}")

_, axes = plt.subplots(2, 2, figsize=(9, 7), layout="constrained")
for (top, bottom), fitted in zip(axes.T, rips, strict=True):
    plotting.PersistenceDiagramDisplay.from_estimator(fitted, ax=top)
    plotting.BarcodeDisplay.from_estimator(fitted, ax=bottom)
    top.set_title(fitted.metric)

# %%
# The circle model
# ----------------
# Rows drawn from a circle have U-shaped cosine distances. So has the table, and a Beta mixture
# describes them better than a Gaussian one.

circle = CircleModel().fit(X)
print(f"AIC: Beta mixture {circle.beta_aic_:.0f}, Gaussian mixture {circle.gaussian_aic_:.0f}")

_, axes = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
models = {"88 rows on a circle": CircleModel().fit(circle.sample(88)), "The table": circle}
for ax, (title, model) in zip(axes, models.items(), strict=True):
    plotting.CosineDistanceDisplay.from_estimator(model, ax=ax)
    ax.set_title(title)

# %%
# The verdict
# -----------
# Each of those signs points to a ring, in a table that has none. The tests are not taken in;
# :ref:`sphx_glr_auto_examples_plot_blob_imitates_ring.py` shows why.

print(ManifoldCheck(standardize=False).fit(X).report_)
plt.show()
