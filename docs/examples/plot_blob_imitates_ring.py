"""
A blob that imitates a ring
===========================

Cosine distance keeps only each row's direction from the mean, and the directions of any flat
cloud lie all round a circle. So a plain blob gives a ring in t-SNE and a long-lived cosine
loop, just as a real ring does. ``loop_test`` asks whether the *data* has a hole, and tells
them apart.
"""

import matplotlib.pyplot as plt

from skmanifoldcheck import CosineTSNE, RipsPersistence, plotting
from skmanifoldcheck.datasets import make_paper_spectrum, make_shape
from skmanifoldcheck.inference import loop_test

tables = {
    "Blob": make_paper_spectrum(random_state=0),
    "Ring": make_shape("ring", 88, n_features=9, random_state=0).X,
}

_, axes = plt.subplots(2, 3, figsize=(11, 7), layout="constrained")
for (left, middle, right), (name, X) in zip(axes, tables.items(), strict=True):
    X = X - X.mean(axis=0)
    rips = RipsPersistence("cosine").fit(X)
    test = loop_test(X)
    longest = max(death - birth for birth, death in rips.diagrams_[1])
    print(f"{name}: longest cosine loop {longest:.2f}; loops {test.count}, p = {test.pvalue:.2g}")

    plotting.MapDisplay.from_estimator(CosineTSNE(metric="cosine").fit(X), ax=left)
    plotting.PersistenceDiagramDisplay.from_estimator(rips, ax=middle)
    plotting.NullDisplay.from_result(test, ax=right)
    left.set_title(f"{name}: cosine t-SNE")
    middle.set_title(f"{name}: cosine diagram")
    right.set_title(f"{name}: loop test")
plt.show()
