"""The inner products of a long, narrow table's columns, in one pass over its rows.

The BLAS needs the rows shifted beforehand, and on so few columns spends half of its time packing.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances import read_only

_HEIGHT, _WIDTH = 4, 8  # of a patch of sums that stays in any processor's vector registers
_TILE_ROWS = 16


def scatter(rows: Floats, origin: Floats) -> Floats:
    """The Gram matrix of ``rows - origin`` with a last column of ones; its lower triangle only."""
    size = len(origin) + 1
    padded = -(-size // _WIDTH) * _WIDTH
    tile, gram = np.split(_aligned_zeros(_TILE_ROWS + padded, padded), [_TILE_ROWS])
    tile[:, size - 1] = 1
    _add_rows(read_only(rows), origin, tile, gram)
    return gram[:size, :size]


def _aligned_zeros(n_rows: int, n_columns: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    cells = np.zeros(n_rows * n_columns + _WIDTH)
    return cells[-cells.ctypes.data // 8 % _WIDTH :][: n_rows * n_columns].reshape(n_rows, -1)


@kernel
def _add_rows(rows: Floats, origin: Floats, tile: Floats, gram: Floats) -> None:
    for start in range(0, len(rows), len(tile)):
        count = min(len(tile), len(rows) - start)
        for i in range(count):
            for column in range(len(origin)):
                tile[i, column] = rows[np.uint64(start + i), column] - origin[column]
        for top in range(0, len(origin) + 1, _HEIGHT):
            for left in range(0, top + _HEIGHT, _WIDTH):
                _add_patch(tile, count, top, left, gram)  # type: ignore[call-arg]


@intrinsic
def _add_patch(typing_context: Any, tile: Any, count: Any, top: Any, left: Any, gram: Any) -> Any:
    """``gram[top:, left:] += tile[:count, top:].T @ tile[:count, left:]``, for one patch.

    It is spelt out in vector instructions, as the compiler keeps no array in registers.
    """
    return types.void(tile, count, top, left, gram), _emit_patch


def _emit_patch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector, (_, count, top, left, _) = ir.VectorType(ir.DoubleType(), _WIDTH), arguments
    everywhere = ir.Constant(ir.VectorType(ir.IntType(32), _WIDTH), None)

    def address(argument: int, row: Any, column: Any) -> Any:
        kind = signature.args[argument]
        array = context.make_array(kind)(context, builder, arguments[argument])
        return cgutils.get_item_pointer(context, builder, kind, array, [row, column])

    def run(argument: int, row: Any) -> Any:
        return builder.bitcast(address(argument, row, left), vector.as_pointer())

    def add(target: Any, terms: Any) -> None:
        total = builder.fadd(builder.load(target, align=8), terms, flags=["contract"])
        builder.store(total, target, align=8)

    lines = [builder.add(top, top.type(offset)) for offset in range(_HEIGHT)]
    sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in lines]
    with cgutils.for_range(builder, count) as loop:
        others = builder.load(run(0, loop.index), align=8)
        for line, total in zip(lines, sums, strict=True):
            value = builder.load(address(0, loop.index, line))
            first = builder.insert_element(vector(None), value, top.type(0))
            copies = builder.shuffle_vector(first, first, everywhere)
            add(total, builder.fmul(copies, others, flags=["contract"]))
    for line, total in zip(lines, sums, strict=True):
        add(run(4, line), builder.load(total))
    return context.get_dummy_value()
