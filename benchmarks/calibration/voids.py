"""False alarms and power of void_test, beside the universal null.

python -m benchmarks.calibration.voids [--draws N] [--seed S] [--jobs J] [--data FOLDER]
"""

from functools import partial

import numpy as np

from benchmarks.calibration._rates import parse_arguments
from benchmarks.calibration.loops import (
    Case,
    print_breaking_points,
    print_families,
    print_real_tables,
    universal_null,
)
from skmanifoldcheck.datasets import SHAPE_NAMES
from skmanifoldcheck.inference import void_test

CASES = [
    *map(Case, SHAPE_NAMES),
    *(Case(name, rows=(70, 150)) for name in ("ball", "cube", "sphere")),
    Case("ball", {"rounding": 0.25, "n_features": 3}),
    Case("cube", rows=(100, 200), copies=3),
    Case("sphere", {"noise": 0.2}),
    Case("sphere", {"noise": 0.15, "n_features": 60}),
    Case("sphere", {"outliers": 0.25}),
    Case("sphere", {"unevenness": 5}),
    Case("torus", rows=(2000, 3000)),
]


def our_count(X: np.ndarray) -> int:
    return void_test(X).count


def main() -> None:
    args = parse_arguments(__doc__, draws=40)
    rival = partial(universal_null, degree=2, max_rows=200)
    print_families(CASES, {"void_test": our_count, "universal null": rival}, "n_voids", args)
    print_breaking_points(["sphere"], (0.15, 0.2, 0.25, 0.3), our_count, "n_voids", args)
    if args.data:
        print_real_tables(args.data, our_count, "n_voids")


if __name__ == "__main__":
    main()
