"""
Denoising
=========

Noise spreads over all components, and signal gathers in a few. ``denoise`` rebuilds each row
from the components that stand above the noise, with no number to choose. Each of these
synthetic spectra mixes the same four peaks.
"""

import matplotlib.pyplot as plt
import numpy as np

from skmanifoldcheck import GavishDonohoPCA
from skmanifoldcheck.plotting import SingularValueDisplay

rng = np.random.default_rng(0)
channels = np.arange(100)
peaks = np.exp(-(((channels - np.c_[[15, 40, 55, 80]]) / 5) ** 2))
clean = rng.uniform(0, 4, size=(1000, len(peaks))) @ peaks
noisy = clean + rng.normal(scale=0.7, size=clean.shape)

pca = GavishDonohoPCA().fit(noisy)
denoised = pca.denoise(noisy)
print(f"Components kept: {pca.n_components_} of {len(channels)}")
for name, rows in (("Noisy", noisy), ("Denoised", denoised)):
    print(f"{name}: root mean squared error {np.sqrt(np.mean((rows - clean) ** 2)):.2f}")

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
SingularValueDisplay.from_estimator(pca, ax=left)
right.plot(noisy[0], ".", color="grey", label="Noisy")
right.plot(clean[0], "k--", label="Truth")
right.plot(denoised[0], label="Denoised")
right.set(xlabel="Channel", ylabel="Intensity of the first row")
right.legend()
plt.show()
