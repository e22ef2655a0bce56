"""Checks of matrices that hold a number for every pair of rows."""

import numpy as np
from numpy.typing import ArrayLike

MAX_MATRIX_ROWS = 20_000  # 3.2 GB


def check_matrix_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_MATRIX_ROWS**2:
        raise ValueError(
            f"A {rows:,} x {columns:,} matrix would take {8e-9 * rows * columns:.1f} GB; "
            f"the limit is {MAX_MATRIX_ROWS:,} x {MAX_MATRIX_ROWS:,}. Pass a sample of the rows."
        )


def check_square(matrix: ArrayLike, name: str) -> np.ndarray:
    """A finite, symmetric float64 matrix. Differences of the size of float32 rounding are allowed."""
    matrix = np.asarray(matrix, dtype=np.float64)
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not len(matrix):
        raise ValueError(f"The {name} matrix must be square and not empty, but its shape is {matrix.shape}.")
    size = np.maximum(matrix.max(), -matrix.min())
    if not np.isfinite(size):
        raise ValueError(f"The {name} matrix contains NaN or infinity.")
    if any(np.abs(matrix[row, :row] - matrix[:row, row]).max() > 1e-5 * size for row in range(1, len(matrix))):
        raise ValueError(f"The {name} matrix must be symmetric.")
    return matrix
