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


def growth_ceiling(points: Floats, dimension: int, largest_scale: int) -> int:
    """``dimension``, or if clearly less, that of the cube whose balls fill like the points'."""
    # In a small table or among small clusters, the balls would outgrow their piece.
    if dimension < 3 or largest_scale < 3 * _OUTER:
        return dimension
    cube = np.random.default_rng(0).uniform(size=(len(points), dimension))
    widening = _widening(points)
    if _widening(cube) > _CLEARLY_SLOWER * widening:
        return dimension
    # Edges slow a cube's balls, so its dimension is at least what the pace alone says.
    lowest = max(1, int(np.log(_OUTER / _INNER) / widening))
    misfits = {}
    for d in range(min(lowest, dimension), dimension + 1):
        misfits[d] = np.log(_widening(cube[:, :d]) / widening)
        if misfits[d] < 0:
            break
    return min(misfits, key=lambda d: abs(misfits[d]))


def _widening(points: Floats) -> float:
    """The median log of the factor by which a ball must grow to hold twice the points."""
    centers = spread_centers(points, _N_CENTERS)
    radii = metric_space(points).query(centers, _OUTER + 1).distances
    return float(np.median(np.log(radii[:, _OUTER] / radii[:, _INNER])))
