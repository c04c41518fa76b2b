"""
Parallel offsets, and how a plot flatters them
==============================================

In word embeddings, the arrows from countries to their capitals look parallel in a PCA plot.
These synthetic pairs share one offset, plus as much again that is each pair's own. PCA keeps
the shared part and drops most of the rest, so the arrows agree far better in the plot than
in the data. Measure such agreement in the full space.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from skmanifoldcheck.plotting import MapDisplay

rng = np.random.default_rng(0)
n_pairs, n_features = 12, 300
starts = rng.normal(size=(n_pairs, n_features))
offsets = rng.normal(size=n_features) + rng.normal(size=(n_pairs, n_features))
X = np.vstack([starts - offsets / 2, starts + offsets / 2])

pca = PCA(2).fit(X)
tails, heads = np.split(pca.transform(X), 2)
cosines = {
    f"In {n_features} dimensions": 1 - pdist(offsets, "cosine"),
    "In the plot": 1 - pdist(heads - tails, "cosine"),
}

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
MapDisplay.from_estimator(pca, X, np.repeat(["start", "end"], n_pairs), ax=left)
for tail, head in zip(tails, heads, strict=True):
    left.annotate("", head, tail, arrowprops={"arrowstyle": "->", "color": "grey"})
for name, values in cosines.items():
    print(f"{name}: mean cosine between offsets {values.mean():.2f}")
    right.hist(values, np.linspace(0, 1, 41), label=name)
right.set(xlabel="Cosine between two offsets (1 is parallel)", ylabel="Pairs of offsets")
right.legend()
plt.show()
