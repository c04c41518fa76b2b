"""A ceiling on the dimension, from how fast balls fill up.

A manifold that is bent at every readable scale shows local PCA the whole space that it bends
in. Its balls still fill up at the pace of its own dimension, which noise can only quicken.
"""

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension._scales import spread_centers
from skmanifoldcheck.distances import metric_space

_N_CENTERS = 256
_INNER, _OUTER = 10, 20
# Balls must fill up this much more slowly than a cube's to overrule local PCA.
_CLEARLY_SLOWER = 0.8
# From one neighbour to the next, the median step of a radius is log(2) of the mean step.
_STEADY = np.log(2) / 2


def growth_ceiling(points: Floats, dimension: int, largest_scale: int) -> int:
    """``dimension``, or if clearly less, that of the cube whose balls fill like the points'."""
    # In a small table or among small clusters, the balls would outgrow their piece.
    if dimension < 3 or largest_scale < 3 * _OUTER:
        return dimension
    steps = _radius_steps(points)
    widening = steps.mean()
    if np.median(steps) <= _STEADY * widening:  # on discrete columns they stall, and then leap
        return dimension
    cube = np.random.default_rng(0).uniform(size=(len(points), dimension))
    if _radius_steps(cube).mean() > _CLEARLY_SLOWER * widening:
        return dimension
    # Edges slow a cube's balls, so its dimension is at least what the pace alone says.
    lowest = max(1, int(1 / widening))
    misfits = {}
    for d in range(min(lowest, dimension), dimension + 1):
        misfits[d] = np.log(_radius_steps(cube[:, :d]).mean() / widening)
        if misfits[d] < 0:
            break
    return min(misfits, key=lambda d: abs(misfits[d]))


def _radius_steps(points: Floats) -> Floats:
    """``k log(r[k + 1] / r[k])`` at some points: on a manifold, exponential with mean 1 / d."""
    centers = spread_centers(points, _N_CENTERS)
    radii = metric_space(points).query(centers, _OUTER + 1).distances[:, _INNER:]
    steps = np.diff(np.log(radii.clip(np.finfo(np.float64).tiny))) * np.arange(_INNER, _OUTER)
    return steps.clip(max=np.quantile(steps, 0.99))  # a step out of a clump is no widening
