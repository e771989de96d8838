"""Classical scaling: axes from the products of records that may each stand for several copies."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from bioklust.features.layout import AXES
from bioklust.features.symmetric import fixed_signs, iterated

# Up to this many records, every eigenvalue is found. That takes time as the cube of the number.
WHOLE_SPECTRUM = 1000
_ROUNDING = 1e-6


@dataclass
class Scaling:
    coordinates: np.ndarray
    variances: np.ndarray  # the eigenvalues of these axes
    total: float  # of the positive eigenvalues where all are known, and otherwise of all
    most_negative: float  # or 0
    # Any record lies at `products @ weights + offset`, from its products with these records.
    weights: np.ndarray
    offset: np.ndarray

    @property
    def explained(self) -> np.ndarray:
        return self.variances / max(self.total, 1e-300)

    def times(self, unit: float) -> "Scaling":
        """If every distance were so many times as long."""
        squared = self.variances * unit**2, self.total * unit**2, self.most_negative * unit**2
        return Scaling(self.coordinates * unit, *squared, self.weights / unit, self.offset * unit)


def classical_scaling(products: np.ndarray, copies: np.ndarray) -> Scaling:
    """The same as if each record were repeated. `products`, float32 about any origin, is overwritten."""
    shares, roots = copies / copies.sum(), np.sqrt(copies).astype(np.float32)
    means = np.einsum("ij,j->i", products, shares, dtype=np.float64)
    half = (means - means @ shares / 2).astype(np.float32)
    products -= half
    products -= half[:, None]
    if copies.max() > 1:
        products *= roots
        products *= roots[:, None]
    values, vectors, total, lowest = _spectrum(products)
    real = values > max(_ROUNDING * values[0], 1e-30)
    values, coordinates = values[real], vectors[:, real] * np.sqrt(values[real]) / roots[:, None]
    coordinates -= shares @ coordinates
    coordinates *= fixed_signs(coordinates)
    weights = coordinates * copies[:, None] / values
    negative = lowest if real.any() and lowest < -_ROUNDING * values[0] else 0.0
    return Scaling(coordinates, values, total, negative, weights, -means @ weights)


def _spectrum(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, float]:
    """The leading eigenvalues and their vectors, the total, and the lowest eigenvalue."""
    if len(matrix) <= WHOLE_SPECTRUM:
        values, vectors = eigh(matrix.astype(np.float64), check_finite=False, driver="evd")
        return values[::-1][:AXES], vectors[:, ::-1][:, :AXES], float(values.clip(0).sum()), float(values[0])
    trace = float(np.trace(matrix, dtype=np.float64))
    if trace <= 0:
        return np.zeros(1), np.zeros((len(matrix), 1)), 0.0, 0.0
    values, vectors = iterated(matrix, AXES, trace / 100)
    reflected = iterated(matrix, 1, values[-1], sign=-1, tol=1e-3)[0]
    return values[::-1], vectors[:, ::-1], trace, -float(reflected[0])
