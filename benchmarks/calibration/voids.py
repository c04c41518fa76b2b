"""False alarms and power of void_test, beside the universal null.

python -m benchmarks.calibration.voids [--draws N] [--seed S] [--jobs J] [--data FOLDER]
"""

from functools import partial

from benchmarks.calibration._hole_families import NOISY_VOIDS, VOID_FAMILIES
from benchmarks.calibration._hole_tables import calibrate, universal_null
from benchmarks.calibration._rates import parse_arguments

if __name__ == "__main__":
    rivals = {"universal null": partial(universal_null, degree=2, max_rows=200)}
    calibrate(2, VOID_FAMILIES, NOISY_VOIDS, rivals, parse_arguments(__doc__, draws=12))
