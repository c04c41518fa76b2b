"""Sets of vertices as rows of 64-bit words."""

from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from skmanifoldcheck._jit import kernel

Words: TypeAlias = NDArray[np.uint64]

ZERO, ONE = np.uint64(0), np.uint64(1)


def empty_sets(n_sets: int, n_vertices: int) -> Words:
    return np.zeros((n_sets, (n_vertices + 63) // 64), dtype=np.uint64)


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of a word's lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


@kernel
def bit(vertex: int) -> np.uint64:
    """A vertex's bit within its word, which is word number ``vertex >> 6``."""
    return ONE << np.uint64(vertex & 63)


@kernel
def intersect(sets: Words, a: int, b: int, common: Words) -> bool:
    """Write the members that sets a and b share to ``common``; is there any?"""
    found = ZERO
    for word in range(len(common)):
        common[word] = sets[a, word] & sets[b, word]
        found |= common[word]
    return found != ZERO


@kernel
def first_member(members: Words) -> int:
    """The lowest vertex in a set, or -1 if it is empty."""
    for word in range(len(members)):
        if members[word]:
            return 64 * word + lowest_bit(members[word])
    return -1
