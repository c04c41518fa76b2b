"""The edges of a Rips filtration, in the order in which they enter."""

import numpy as np

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._validation import Floats


def sorted_edges(D, low, high):
    keys = np.empty(len(D) * (len(D) - 1) // 2 + 1, dtype=np.int64)
    keys = keys[: _pack(D, low, high, keys)]
    keys.sort()
    if not _in_order(D, keys):
        keys = keys[np.argsort(D[keys >> 14 & 16383, keys & 16383], kind="stable")]
    return keys


@kernel
def _pack(D, low, high, keys):
    count = 0
    for u in range(len(D)):
        for v in range(u):
            keys[count] = np.float64(D[u, v]).view(np.int64) >> 28 << 28 | u << 14 | v
            count += (low < D[u, v]) & (D[u, v] <= high)
    return count


@kernel
def _in_order(D, keys):
    for i in range(1, len(keys)):
        a, b = keys[i - 1], keys[i]
        if a >> 28 == b >> 28 and D[a >> 14 & 16383, a & 16383] > D[b >> 14 & 16383, b & 16383]:
            return False
    return True
