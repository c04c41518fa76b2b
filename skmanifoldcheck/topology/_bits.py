"""Sets of vertices as rows of 64-bit words, and graphs as one such row per vertex."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from skmanifoldcheck._jit import inlined

Words: TypeAlias = NDArray[np.uint64]

ZERO, ONE = np.uint64(0), np.uint64(1)


def empty_sets(n_sets: int, n_vertices: int) -> Words:
    return np.zeros((n_sets, (n_vertices + 63) // 64), dtype=np.uint64)


def _instruction(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """A function of one word for kernels; ``emit`` builds it from the word and a false flag."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, arguments[0], context.get_constant(types.boolean, False))

    return intrinsic(lambda typing_context, word: (types.int64(types.uint64), generate))


lowest_bit = _instruction(lambda builder, word, false: builder.cttz(word, false))
leading_zeros = _instruction(lambda builder, word, false: builder.ctlz(word, false))
count_bits = _instruction(lambda builder, word, false: builder.ctpop(word))


@inlined
def bit(vertex: int) -> np.uint64:
    """A vertex's bit within its word, which is word number ``vertex >> 6``."""
    return ONE << np.uint64(vertex & 63)


@inlined
def connect(graph: Words, u: int, v: int) -> None:
    graph[u, v >> 6] |= bit(v)
    graph[v, u >> 6] |= bit(u)


@inlined
def intersect(graph: Words, u: int, sets: Words, v: int, common: Words) -> bool:
    """Write the neighbours of u that are in set v to ``common``; is there any?"""
    found = ZERO
    for word in range(len(common)):
        shared = graph[u, word] & sets[v, word]
        common[word] = shared
        found |= shared
    return found != ZERO


@inlined
def lowest_member(sets: Words, row: int) -> int:
    """The lowest vertex in a set, or -1 if it is empty."""
    word = 0
    while word < sets.shape[1] - 1 and not sets[row, word]:
        word += 1
    return 64 * word + lowest_bit(sets[row, word]) if sets[row, word] else -1
