import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agrupa.kernels.jit import frozen
from agrupa.kernels.som import REACH, batch_update, from_blocks, sequential_steps, to_blocks
from agrupa.methods.grid import Grid

GRIDS = st.builds(Grid, st.integers(1, 14), st.integers(1, 14), st.booleans())


def squared_grid_distances(grid):
    return ((grid.positions[:, None] - grid.positions) ** 2).sum(axis=2)


@given(GRIDS, st.integers(1, 5), st.floats(1, 6))
def test_the_separable_update_equals_the_full_neighbourhood_matrix(grid, columns, sigma):
    rng = np.random.default_rng(0)
    sums, hits = rng.normal(size=(grid.size, columns)), rng.integers(1, 9, grid.size).astype(float)
    prototypes = np.zeros_like(sums)
    batch_update(sums, hits, grid.cols, grid.row_step, grid.shift, sigma, prototypes)
    pull = np.exp(-squared_grid_distances(grid) / (2 * sigma**2))
    np.testing.assert_allclose(prototypes, pull @ sums / (pull @ hits)[:, None], atol=1e-12)


def test_a_unit_that_no_row_pulls_stays_where_it_is():
    prototypes = np.array([[1.0], [2.0]])
    batch_update(np.array([[10.0], [0]]), np.array([2.0, 0]), 1, 1.0, 0.0, 0.01, prototypes)
    assert prototypes.tolist() == [[5], [2]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(GRIDS, st.integers(1, 5))
def test_sequential_steps_equal_the_plain_rule(dtype, grid, columns):
    rng = np.random.default_rng(0)
    X, expected = rng.normal(size=(40, columns)).astype(dtype), rng.normal(size=(grid.size, columns))
    sigmas, rates = rng.uniform(0.2, 2, 40), rng.uniform(0, 0.5, 40)
    blocks = to_blocks(expected, X.dtype)
    places = to_blocks(np.column_stack([grid.positions, np.arange(grid.size)]), X.dtype)
    sequential_steps(frozen(X), sigmas, rates, places, grid.cols, grid.row_step, blocks)

    apart = squared_grid_distances(grid)
    for row, sigma, rate in zip(X, sigmas, rates, strict=True):
        squared = apart[((expected - row) ** 2).sum(axis=1).argmin()] / sigma**2
        expected += (rate * np.exp(-squared / 2) * (squared < REACH**2))[:, None] * (row - expected)
    np.testing.assert_allclose(from_blocks(blocks, grid.size), expected, atol=1e-5)


def test_a_tie_goes_to_the_lowest_unit():
    grid, dtype = Grid(70, 1, hexagonal=False), np.dtype(np.float64)
    blocks = to_blocks(np.where(np.isin(np.arange(70), [21, 34, 69]), 1.0, 9.0)[:, None], dtype)
    places = to_blocks(np.column_stack([grid.positions, np.arange(70)]), dtype)
    sequential_steps(frozen(np.zeros((1, 1))), np.array([0.1]), np.ones(1), places, 1, 1.0, blocks)
    assert from_blocks(blocks, 70)[[21, 34, 69], 0].tolist() == [0, 1, 1]
