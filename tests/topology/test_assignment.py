"""The matching kernel against SciPy's dense solver."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from skmanifoldcheck.topology._assignment import best_matching


@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_the_matching_gains_as_much_as_scipys(decimals):
    rng = np.random.default_rng(0)
    for _ in range(300):
        gains = rng.normal(rng.uniform(-2, 3), 1, rng.integers(0, 25, 2)).round(decimals)
        rows, columns = best_matching(gains)
        assert len(set(columns)) == len(rows)
        assert (gains[rows, columns] > 0).all()
        best = gains.clip(0)[linear_sum_assignment(gains.clip(0), maximize=True)].sum()
        assert gains[rows, columns].sum() == pytest.approx(best, abs=1e-11)
