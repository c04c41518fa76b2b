"""
Which gaps in a t-SNE are real?
===============================

t-SNE draws islands whether or not the data has any. Here it maps handwritten digits, and a rolled
sheet that is all one piece. ``check_embedding`` tells the two kinds of gap apart.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

from skmanifoldcheck import CosineTSNE, check_embedding
from skmanifoldcheck.datasets import make_shape

tables = {
    "Digits": (load_digits().data, 30),
    "A rolled sheet": (make_shape("swiss_roll", 800, random_state=0).X, 8),
}
styles = {"real": "k-", "invented": "r--", "unconfirmed": "k:"}

figure, axes = plt.subplots(1, 2, figsize=(10, 5), layout="constrained")
for ax, (name, (X, perplexity)) in zip(axes, tables.items(), strict=True):
    Y = CosineTSNE(metric="euclidean", perplexity=perplexity).fit_transform(X)
    check = check_embedding(X, Y)
    ax.scatter(*Y.T, c=check.pieces % 20, cmap="tab20", s=6)
    for status, gaps in check.gaps.groupby("status"):
        ends = np.stack([np.stack(gaps["start"]), np.stack(gaps["end"])])
        ax.plot(ends[..., 0], ends[..., 1], styles[status])[0].set_label(status)
    ax.set(title=f"{name}: {check.verdict}", xticks=[], yticks=[], aspect="equal")
    ax.legend(title="Gaps")
    print(name, check.readings[["score", "trusted"]].round(2), sep="\n")
plt.show()
