"""
A grid search over perplexity and metric
========================================

``CosineTSNE`` places and scores held-out rows, so a grid search needs no labels. The score asks
how well a row's neighbours on the map predict its columns, which favours no metric. Labels,
where there are any, can judge the same choices through a classifier.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from skmanifoldcheck import CosineTSNE, GavishDonohoPCA
from skmanifoldcheck.plotting import MapDisplay

X, y = (part[:600] for part in load_digits(return_X_y=True))
perplexities, metrics = [15, 30, 50, 100], ["cosine", "euclidean"]
grid = {"tsne__metric": metrics, "tsne__perplexity": perplexities}
folds = KFold(3, shuffle=True, random_state=0)

steps = [("scale", StandardScaler()), ("pca", GavishDonohoPCA()), ("tsne", CosineTSNE())]
unlabelled = GridSearchCV(Pipeline(steps), grid, cv=folds).fit(X)
classifier = Pipeline([*steps, ("classify", KNeighborsClassifier())])
labelled = GridSearchCV(classifier, grid, cv=folds).fit(X, y)

_, (*axes, last) = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
searches = {"Score without labels": unlabelled, "Accuracy with labels": labelled}
for ax, (name, search) in zip(axes, searches.items(), strict=True):
    print(f"{name}: {search.best_score_:.3f} with {search.best_params_}")
    scores = search.cv_results_["mean_test_score"].reshape(len(metrics), -1)
    for metric, curve, marker in zip(metrics, scores, "os", strict=True):
        ax.semilogx(perplexities, curve, marker=marker, label=metric)
    ax.set(xlabel="Perplexity", ylabel=name)
    ax.set_xticks(perplexities, perplexities)
    ax.legend()
MapDisplay.from_estimator(unlabelled.best_estimator_, y=y, ax=last)
last.set_title("Best map without labels")
plt.show()
