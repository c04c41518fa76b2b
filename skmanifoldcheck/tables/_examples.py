"""Tables that need no file."""

import pandas as pd

from skmanifoldcheck.tables._file import numbered
from skmanifoldcheck.tables._origin import Origin, with_origin


def read_example(name: str) -> pd.DataFrame:
    """One of scikit-learn's small tables with its classes, or else a generated shape."""
    from sklearn import datasets

    if load := getattr(datasets, f"load_{name}", None):
        bunch = load(as_frame=True)
        frame = bunch.data.assign(**{"class": bunch.target_names[bunch.target]})
    else:
        from skmanifoldcheck.datasets import make_shape

        frame = pd.DataFrame(make_shape(name, 600, random_state=0).X).add_prefix("x")
    return with_origin(numbered(frame), Origin(name=f"the {name} example"))
