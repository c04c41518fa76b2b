"""The live cocycles (mod 2) of a growing flag complex."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._jit import kernel
from skmanifoldcheck.topology._bits import ZERO, bit, empty_sets, first_member, lowest_bit

ROW = np.dtype([("owner", "u4"), ("face", "u4"), ("next_at_face", "u4"), ("next_of_owner", "u4")])
CLASS = np.dtype([("birth", "i8"), ("death", "i8"), ("apex", "i4"), ("witness", "i4"), ("first_row", "u4"), ("slot", "u4")])
NEAR = np.dtype([("owner", "u4"), ("rows", "u4", (3,))])
COUNTS = np.dtype([("born", "i8"), ("alive", "i8"), ("rows", "i8"), ("free_row", "i8"), ("full", "i8")])


class Cocycles(NamedTuple):
    bits: np.ndarray
    rows: np.ndarray
    first_at_face: np.ndarray
    classes: np.ndarray
    near: np.ndarray
    counts: np.ndarray


def no_cocycles(n_vertices, n_faces, capacity):
    return Cocycles(
        empty_sets(capacity, n_vertices),
        np.zeros(capacity, ROW),
        np.zeros(n_faces + 1, np.uint32),
        np.zeros(capacity, CLASS),
        np.zeros(capacity, NEAR),
        np.zeros(1, COUNTS),
    )


@kernel
def _row_for(store, owner, face):
    rows, counts = store.rows, store.counts[0]
    row = np.int64(store.first_at_face[face])
    while row and rows[row].owner != owner:
        row = np.int64(rows[row].next_at_face)
    if row:
        return row
    if counts.free_row:
        row = counts.free_row
        counts.free_row = rows[row].next_of_owner
    elif counts.rows + 1 < len(rows):
        row = counts.rows = counts.rows + 1
    else:
        counts.full = 1
        return 0
    rows[row].owner, rows[row].face = owner, face
    rows[row].next_at_face, store.first_at_face[face] = store.first_at_face[face], row
    rows[row].next_of_owner, store.classes[owner].first_row = store.classes[owner].first_row, row
    return row


@kernel
def _add(store, source, target):
    row = store.classes[source].first_row
    while row:
        other = _row_for(store, target, np.int64(store.rows[row].face))
        for word in range(store.bits.shape[1]):
            store.bits[other, word] ^= store.bits[row, word]
        row = store.rows[row].next_of_owner


@kernel
def _release(store, owner):
    rows, counts = store.rows, store.counts[0]
    row = store.classes[owner].first_row
    while row:
        before = store.first_at_face[rows[row].face]
        if before == row:
            store.first_at_face[rows[row].face] = rows[row].next_at_face
        else:
            while rows[before].next_at_face != row:
                before = rows[before].next_at_face
            rows[before].next_at_face = rows[row].next_at_face
        for word in range(store.bits.shape[1]):
            store.bits[row, word] = ZERO
        following = rows[row].next_of_owner
        rows[row].next_of_owner, counts.free_row = counts.free_row, row
        row = following
    counts.alive -= 1


@kernel
def give_birth(store, edge, faces, opposites):
    counts = store.counts[0]
    if counts.born == len(store.classes):
        counts.full = 1
        return
    owner = counts.born
    counts.born += 1
    counts.alive += 1
    store.classes[owner].birth, store.classes[owner].death = edge, -1
    for side in range(3):
        if faces[side] >= 0:
            row = _row_for(store, owner, faces[side])
            store.bits[row, opposites[side] >> 6] ^= bit(opposites[side])


@kernel
def _gather(store, faces):
    near, count = store.near, 0
    for side in range(3):
        row = store.first_at_face[faces[side]]
        while row:
            owner = store.rows[row].owner
            slot = np.int64(store.classes[owner].slot)
            if slot >= count or near[slot].owner != owner:
                slot = store.classes[owner].slot = count
                count += 1
                near[slot].owner = owner
                near[slot].rows[0] = near[slot].rows[1] = near[slot].rows[2] = 0
            near[slot].rows[side] = row
            row = store.rows[row].next_at_face
    return count


@kernel
def _sums(bits, rows, word):
    return bits[rows[0], word] ^ bits[rows[1], word] ^ bits[rows[2], word]


@kernel
def _sum_at(bits, rows, vertex):
    return _sums(bits, rows, vertex >> 6) & bit(vertex) != ZERO


@kernel
def _witness(store, count, common, apex):
    for slot in range(count):
        rows = store.near[slot].rows
        fill = ~ZERO if _sum_at(store.bits, rows, apex) else ZERO
        found = ZERO
        for word in range(len(common)):
            found |= (_sums(store.bits, rows, word) ^ fill) & common[word]
        if found:
            for word in range(len(common)):
                found = (_sums(store.bits, rows, word) ^ fill) & common[word]
                if found:
                    return 64 * word + lowest_bit(found)
    return -1


@kernel
def _kill(store, count, apex, witness):
    youngest, n_broken = -1, 0
    for slot in range(count):
        rows = store.near[slot].rows
        if _sum_at(store.bits, rows, apex) != _sum_at(store.bits, rows, witness):
            owner = np.int64(store.near[slot].owner)
            store.near[n_broken].owner = owner
            n_broken += 1
            youngest = max(youngest, owner)
    for slot in range(n_broken):
        if store.near[slot].owner != youngest:
            _add(store, youngest, np.int64(store.near[slot].owner))
    _release(store, youngest)
    return youngest


@kernel
def extend(store, edge, faces, opposites, common):
    apex = first_member(common)
    while True:
        count = _gather(store, faces)
        witness = _witness(store, count, common, apex)
        if witness < 0 or store.counts[0].full:
            break
        dead = store.classes[_kill(store, count, apex, witness)]
        dead.death, dead.apex, dead.witness = edge, apex, witness
    for slot in range(count):
        near = store.near[slot]
        if _sum_at(store.bits, near.rows, apex):
            for side in range(3):
                if faces[side] >= 0:
                    row = np.int64(near.rows[side])
                    if not row:
                        row = _row_for(store, np.int64(near.owner), faces[side])
                    store.bits[row, opposites[side] >> 6] ^= bit(opposites[side])
