"""
Which gaps in a t-SNE are real?
===============================

t-SNE draws islands whether or not the data has any. Here it maps handwritten digits, and a rolled
sheet that is all one piece. ``check_embedding`` tells the two kinds of gap apart.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits

from skmanifoldcheck import CosineTSNE, check_embedding
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.plotting import MapDisplay

tables = {
    "Digits": (load_digits().data, 30),
    "A rolled sheet": (make_shape("swiss_roll", 800, random_state=0).X, 8),
}

figure, axes = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
for ax, (name, (X, perplexity)) in zip(axes, tables.items(), strict=True):
    Y = CosineTSNE(metric="euclidean", perplexity=perplexity).fit_transform(X)
    check = check_embedding(X, Y)
    MapDisplay.from_result(check, ax=ax)
    ax.set_title(f"{name}: {check.verdict}")
    print(name, check.readings[["score", "trusted"]].round(2), sep="\n")
plt.show()
