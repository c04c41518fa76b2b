"""
Iris with k-means
=================

Two components hold nearly all of the variance of the iris measurements, and k-means on them
recovers most flowers' species. But k-means returns as many groups as it is asked for. A test
finds two clusters: no valley parts *versicolor* from *virginica*.
"""

import matplotlib.pyplot as plt
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import confusion_matrix

from skmanifoldcheck import GavishDonohoPCA
from skmanifoldcheck.inference import cluster_test
from skmanifoldcheck.plotting import MapDisplay

iris = load_iris()
X = iris.data
pca = GavishDonohoPCA(noise=0.3).fit(X)  # variation under 3 mm counts as noise
print("Variance held by one and two components:", pca.explained_variance_ratio_.cumsum().round(3))

groups = KMeans(3, n_init=10, random_state=0).fit_predict(pca.transform(X))
counts = confusion_matrix(iris.target, groups)
matched = counts[linear_sum_assignment(counts, maximize=True)].sum()
print(f"k-means recovers the species of {matched / len(X):.1%} of the flowers")

clusters = cluster_test(X)
print(f"Clusters with a valley between them: {clusters.count} (p = {clusters.pvalue:.1g})")

colourings = {
    "Species": iris.target_names[iris.target],
    "k-means, asked for 3": groups,
    "cluster_test": clusters.labels,
}
_, axes = plt.subplots(1, 3, figsize=(12, 3.3), layout="constrained")
for ax, (title, labels) in zip(axes, colourings.items(), strict=True):
    MapDisplay.from_estimator(pca, X, labels, ax=ax)
    ax.set_title(title)
plt.show()
