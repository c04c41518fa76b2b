"""Tables that need no file."""

import pandas as pd
from sklearn import datasets

from skmanifoldcheck.cli._columns import Sheet, read_sheet
from skmanifoldcheck.cli._files import grid_of
from skmanifoldcheck.datasets import SHAPE_NAMES, make_shape


def read_example(name: str) -> Sheet:
    """A generated shape, or one of scikit-learn's small tables with its classes."""
    if name in SHAPE_NAMES:
        frame = pd.DataFrame(make_shape(name, 600, random_state=0).X).add_prefix("x")
    else:
        bunch = getattr(datasets, f"load_{name}")(as_frame=True)
        frame = bunch.data.assign(**{"class": bunch.target_names[bunch.target]})
    return read_sheet(grid_of(frame))
