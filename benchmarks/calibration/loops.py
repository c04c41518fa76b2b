"""False alarms and power of loop_test, beside the paper's rule and the universal null.

python -m benchmarks.calibration.loops [--draws N] [--seed S] [--jobs J] [--data FOLDER]
"""

import numpy as np
from sklearn.preprocessing import scale

from benchmarks.calibration._hole_families import LOOP_FAMILIES, NOISY_LOOPS
from benchmarks.calibration._hole_tables import calibrate, universal_null
from benchmarks.calibration._rates import parse_arguments
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.topology import rips_diagrams


def papers_rule(X: np.ndarray) -> int:
    """Long cosine bars of the standardised table. The paper accepts 0.64 and doubts 0.32."""
    bars = rips_diagrams(metric_space(scale(X[:800]), "cosine").pairwise())[1]
    return int(np.sum(bars[:, 1] - bars[:, 0] > 0.5))


if __name__ == "__main__":
    rivals = {"paper": papers_rule, "universal null": universal_null}
    calibrate(1, LOOP_FAMILIES, NOISY_LOOPS, rivals, parse_arguments(__doc__, draws=12))
