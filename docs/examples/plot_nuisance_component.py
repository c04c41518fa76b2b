"""
Dropping a nuisance PC1
=======================

The direction of most variance need not matter. In these synthetic spectra it is the overall
gain of the recording, and the two states differ along a direction of far less variance.
``skip_components`` leaves it out, so that it no longer swamps the distances between rows,
and a grid search shows whether that helps.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from skmanifoldcheck import GavishDonohoPCA
from skmanifoldcheck.plotting import MapDisplay

rng = np.random.default_rng(0)
n_rows, bands = 300, np.linspace(0, np.pi, 60)
awake = rng.random(n_rows) < 0.5
gain = 25 * rng.normal(size=(n_rows, 1))
rhythms = awake[:, None] * [1.5, 2.5] + rng.normal(size=(n_rows, 2))
X = gain + rhythms @ np.cos(np.outer([1, 2], bands)) + rng.normal(size=(n_rows, len(bands)))
y = np.where(awake, "awake", "asleep")

pipeline = Pipeline([("pca", GavishDonohoPCA()), ("classify", KNeighborsClassifier(15))])
search = GridSearchCV(pipeline, {"pca__skip_components": [0, 1]}).fit(X, y)

_, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for skip, accuracy in enumerate(search.cv_results_["mean_test_score"]):
    title = f"skip_components={skip}: {accuracy:.0%} of held-out rows right"
    print(title)
    pca = GavishDonohoPCA(skip_components=skip).fit(X)
    MapDisplay.from_estimator(pca, X, y, ax=axes[skip])
    axes[skip].set_title(title)
plt.show()
