"""What the calibration benchmarks share: their arguments, and rates with intervals."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from scipy.stats import binomtest


def parse_arguments(description: str, *, draws: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--draws", type=int, default=draws, help="draws for each family")
    parser.add_argument("--seed", type=int, default=2027, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1, help="worker processes")
    parser.add_argument("--data", type=Path, help="a folder of real tables")
    return parser.parse_args()


def rate(outcomes: Sequence[bool]) -> str:
    """The share of true outcomes in percent, with its 95% Wilson interval."""
    hits, n = int(sum(outcomes)), len(outcomes)
    low, high = binomtest(hits, n).proportion_ci(method="wilson")
    return f"{100 * hits / n:.0f} ({100 * low:.0f}-{100 * high:.0f})"
