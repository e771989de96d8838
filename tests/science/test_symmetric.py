import numpy as np
import pytest

from bioklust.features.symmetric import inverse, leading_eigenvectors

SIZE = 1200


def products(columns):
    points = np.random.default_rng(0).normal(size=(SIZE, columns)) / np.arange(1, columns + 1)
    return points @ points.T


MATRICES = {
    "full rank": lambda: products(2000),
    "rank 3": lambda: products(3),
    "identical separate groups": lambda: np.kron(np.eye(30), (1 - np.eye(40)) / 39),
    "pairs": lambda: np.kron(np.eye(SIZE // 2), 1 - np.eye(2)),
    "a ring": lambda: (np.roll(np.eye(SIZE), 1, 0) + np.roll(np.eye(SIZE), -1, 0)) / 2,
    "zeros": lambda: np.zeros((SIZE, SIZE)),
}


@pytest.mark.parametrize("count", [3, 50])
@pytest.mark.parametrize("kind", MATRICES)
def test_leading_eigenvectors_of_a_large_matrix_equal_numpys(kind, count):
    matrix = MATRICES[kind]()
    expected = np.linalg.eigvalsh(matrix)[::-1][:count]
    values, vectors = leading_eigenvectors(matrix.astype(np.float32), count)
    rounding = 5e-6 * expected[0]
    assert values == pytest.approx(expected, abs=rounding)
    assert np.abs(matrix @ vectors - vectors * values).max() <= rounding
    assert vectors.T @ vectors == pytest.approx(np.eye(count), abs=1e-4)
    assert np.array_equal(leading_eigenvectors(matrix.astype(np.float32), count)[1], vectors)


def test_the_inverse_equals_numpys():
    matrix = products(50)[:150, :150] + np.eye(150)
    assert inverse(matrix.copy()) == pytest.approx(np.linalg.inv(matrix))
