"""
PCA against LDA
===============

PCA looks for variance and never sees the labels. Here three groups differ only along two
directions of little variance, so the PCA plot mixes them, while linear discriminant analysis
parts them. Given the labels, ``ManifoldCheck`` says that the plot misses the difference.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import train_test_split

from skmanifoldcheck import ManifoldCheck
from skmanifoldcheck.metrics import neighborhood_hit
from skmanifoldcheck.plotting import MapDisplay

rng = np.random.default_rng(0)
y = rng.integers(3, size=600)
centres = np.array([[0, 0, 0, 0], [0, 0, 1.2, 0], [0, 0, 0.6, 1]])
X = centres[y] + rng.normal(size=(len(y), 4)) * [5, 3, 0.3, 0.3]

# LDA is fitted to the labels, so only held-out rows show what it has learned.
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=0)
models = {"PCA": PCA(2), "LDA": LinearDiscriminantAnalysis()}

_, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    display = MapDisplay.from_estimator(model.fit(X_train, y_train), X_test, y_test, ax=ax)
    hit = neighborhood_hit(display.coordinates, y_test)
    title = f"{name}: {hit:.0%} of neighbours share a group"
    ax.set_title(title)
    print(title)

findings = ManifoldCheck(standardize=False).fit(X, y).report_.findings
(missed,) = (finding for finding in findings if finding.kind == "groups_elsewhere")
print(missed.sentence, missed.evidence, missed.advice, sep="\n")
plt.show()
