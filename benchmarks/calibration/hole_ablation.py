"""What each rule of the tests for loops and voids is for: the counts that go wrong without it.

python -m benchmarks.calibration.hole_ablation [--draws N] [--seed S] [--data FOLDER]
"""

import re
from collections import Counter
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

from benchmarks._real import real_tables
from benchmarks._tables import print_table
from benchmarks.calibration._hole_families import LOOP_FAMILIES, NOISY_LOOPS, VOID_FAMILIES
from benchmarks.calibration._hole_tables import outcome
from benchmarks.calibration._rates import parse_arguments
from skmanifoldcheck.inference._neighbors import shared_neighbors
from skmanifoldcheck.inference.holes import (
    _closure,
    _cuts,
    _landmarks,
    _loops,
    _search,
    _views,
)
from skmanifoldcheck.inference.holes._views import linear_views

_has_gap = _closure._has_gap

# rule: the degree, the tables to try, and the patch that removes the rule
RULES = {
    "views other than the signal": (
        1,
        "hidden_ring|flat_ring|head_direction|weather|cellcycle",
        patch.object(_landmarks, "linear_views", lambda rows: linear_views(rows)[:1]),
    ),
    "the smoothest view": (
        1,
        "coil|ring, bent",
        patch.object(_views, "_smoothest", lambda steps: np.eye(steps.shape[1])[:, :2]),
    ),
    "separate pieces": (
        1,
        "nested|concentric|one_cycling",
        patch.object(_landmarks, "_components", lambda sample: []),
    ),
    "leaving out sparse rows": (
        1,
        "cluttered|ring, outliers|ring, noise 0.3|head_direction",
        patch.object(_landmarks, "DENSE_SHARES", (1, 1, 1)),
    ),
    "the finest landmarks": (
        2,
        "flat_torus|torus, 2000|cyclooctane",
        patch.object(_landmarks, "MAX_LANDMARKS", 0),
    ),
    "the cross-section": (
        1,
        "^torus",
        patch.object(_loops, "_round_tube", lambda *_: []),
    ),
    "confirming in the data": (
        1,
        "square, bent by [13]|cup|^sphere",
        patch.object(_search, "pvalue_in_data", lambda *_: 0),
    ),
    "allowing for a bend": (
        1,
        "bumps|(square|disc), bent by [23]$",
        patch.object(_views, "UNRELATED", 1e-9),
    ),
    "not allowing for one among independent columns": (
        1,
        "^(ring|torus|flat_torus), noise 0.[23]",
        patch.object(_views, "UNRELATED", np.inf),
    ),
    "gaps in a rim": (
        1,
        "helix|swiss_roll|moons|beads",
        patch.object(_closure, "GAP", 0),
    ),
    "the second cut": (
        1,
        "moons|beads",
        patch.object(_closure, "_has_gap", lambda cuts: _has_gap(cuts[:1])),
    ),
    "a valley along the whole cut": (
        1,
        "helix|swiss_roll",
        patch.object(_closure, "_is_long_valley", lambda cut: False),
    ),
    "closing in all columns": (
        1,
        "scattered|beads|cellcycle",
        patch.object(_landmarks.Landmarks, "table", property(lambda landmarks: landmarks.data)),
    ),
    "weighing steps by shared neighbours": (
        1,
        "noise 0.08|moons",
        patch.object(_cuts, "shared_neighbors", lambda near: shared_neighbors(near).sign()),
    ),
    "a last step far longer than the rest": (
        1,
        "arc, 36|even_helix|moons, noise 0.05|coil",
        patch.object(_closure, "LONG_STEP", np.inf),
    ),
    "independence of loops": (
        1,
        "trefoil|eyeglasses|coil",
        patch.object(_cuts, "_new_class", lambda windings: np.eye(len(windings))[-1]),
    ),
    "openings in a shell": (
        2,
        "octahedron|open_sphere|cup|(square|ball|cube), bent",
        patch.object(_closure, "GAP", 0),
    ),
    "closing a shell in the data": (
        2,
        "(square|ball|cube), bent",
        patch.object(_landmarks.Landmarks, "lifted", lambda landmarks: landmarks),
    ),
}


def main() -> None:
    args = parse_arguments(__doc__, draws=3)
    real = list(real_tables(args.data)) if args.data else []

    def tables(degree: int, pattern: str) -> Iterator[tuple[str, np.ndarray, int]]:
        for family in (LOOP_FAMILIES + NOISY_LOOPS, VOID_FAMILIES)[degree - 1]:
            for draw in range(args.draws if re.search(pattern, str(family)) else 0):
                yield str(family), family.draw(args.seed, draw), family.truth(degree)
        yield from ((t.name, t.X, t[2 + degree]) for t in real if re.search(pattern, t.name))

    def row(rule: str) -> list[object]:
        degree, pattern, removal = RULES[rule]
        lost: Counter[str] = Counter()
        for name, X, truth in tables(degree, pattern):
            with removal:
                lost[name] += outcome(X, degree)[0] != truth
            lost[name] -= outcome(X, degree)[0] != truth
        return [rule, "; ".join(f"{name} ({n:+})" for name, n in lost.items() if n)]

    print(f"More wrong counts without a rule, in {args.draws} draws or one real table.\n")
    print_table(["rule", "tables"], map(row, RULES))


if __name__ == "__main__":
    main()
