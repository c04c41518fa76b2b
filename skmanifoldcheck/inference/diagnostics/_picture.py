"""A map as it looks on the page. Nothing here looks at the data."""

import numpy as np
from scipy import ndimage

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.embedding.islands import Mask


def whitened(plane: Floats) -> Floats:
    """A map with the same spread in every direction, as it looks when it fills a square."""
    spectrum = compute_spectrum(plane)
    rank = spectrum.numerical_rank
    return spectrum.project(plane, rank) / spectrum.singular_values[:rank]


class Raster:
    """Dots on a square of pixels, in which the spaces that they enclose can be found.

    Attributes
    ----------
    corner : ndarray of shape (2,)
        Where the first pixel lies.
    pixel : float
        Its width.
    clearance : ndarray of shape (n_pixels, n_pixels)
        Each pixel's distance from the nearest dot, in pixels.
    """

    def __init__(self, dots: Floats, n_pixels: int) -> None:
        self.corner = dots.min(axis=0)
        self.pixel = float(np.ptp(dots, axis=0).max() or 1) / (n_pixels - 1)
        self._last = n_pixels - 1
        is_empty = np.ones((n_pixels, n_pixels), dtype=bool)
        is_empty[self.pixels_of(dots)] = False
        self.clearance = ndimage.distance_transform_edt(is_empty)

    def pixels_of(self, dots: Floats) -> tuple[Indices, ...]:
        return tuple(np.rint((dots - self.corner) / self.pixel).clip(0, self._last).astype(int).T)

    def enclosed(self, swell: float, min_radius: float) -> list[Mask]:
        """The spaces that the dots shut in once they swell, and that hold a disc of some radius."""
        is_free = np.pad(self.clearance > swell, 1, constant_values=True)
        spaces = ndimage.label(is_free)[0][1:-1, 1:-1]  # the first is the outside
        names = np.unique(spaces[(spaces > 1) & (self.clearance >= min_radius)])
        return [spaces == name for name in names]
