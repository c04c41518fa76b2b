"""A synthetic stand-in for the table that the paper analyses."""

import numpy as np

from skmanifoldcheck._validation import Seed

# The paper prints the first three. The others are made up: their median gives its
# threshold of 4.75, and all nine square to the 88 * 9 of a standardised table.
_SINGULAR_VALUES = (24.36, 12.2, 4.63, 3.3, 2.945, 1.98, 1.6, 1.2, 0.95)


def make_paper_spectrum(*, random_state: Seed = None) -> np.ndarray:
    """Draw a synthetic 88 x 9 Gaussian blob with the spectrum that the paper reports.

    This is not the paper's table of fossil teeth, and it has no ring. It shares that
    table's size, total variance, three leading singular values and Gavish-Donoho
    threshold [1]_. Its columns are centred; standardising them would change the spectrum.

    Parameters
    ----------
    random_state : int, Generator or RandomState, optional
        Seeds the singular vectors.

    Returns
    -------
    ndarray of shape (88, 9)
        The synthetic table.

    References
    ----------
    .. [1] Marchetti, "Beyond Explained Variance: A Cautionary Tale of PCA",
       arXiv:2605.13520.

    Examples
    --------
    >>> import numpy as np
    >>> from skmanifoldcheck.datasets import make_paper_spectrum
    >>> np.linalg.svd(make_paper_spectrum(), compute_uv=False)[:3].round(2)
    array([24.36, 12.2 ,  4.63])
    """
    blob = np.random.default_rng(random_state).normal(size=(88, 9))
    left, _, right = np.linalg.svd(blob - blob.mean(axis=0), full_matrices=False)
    return (left * _SINGULAR_VALUES) @ right
