import numpy as np
import pytest
from scipy.spatial.distance import cdist

from agrupa import ABSOM, SOM
from agrupa.methods.grid import Grid
from agrupa.methods.map_start import main_plane

SQUARE = np.random.default_rng(0).random((1000, 2))


@pytest.mark.parametrize(
    ("variances", "hexagonal", "shape"),
    [
        ([1, 1], True, (13, 12)),  # 159 units; sqrt(159 * 0.866) = 11.7
        ([1, 1], False, (12, 13)),
        ([16, 1], True, (26, 6)),
        ([1000, 1], True, (13, 12)),  # too flat for the ratio to be trusted
        ([0, 0], True, (13, 12)),
        ([1], True, (159, 1)),
    ],
)
def test_automatic_size(variances, hexagonal, shape):
    assert Grid.for_data(1000, np.array(variances), hexagonal) == Grid(*shape, hexagonal)


def test_an_automatic_map_stops_growing():
    assert Grid.for_data(20_000_000, np.ones(2), False) == Grid(50, 50, False)


@pytest.mark.parametrize(("hexagonal", "expected"), [(True, 6), (False, 4)])
def test_an_inner_unit_has_its_neighbours(hexagonal, expected):
    assert (Grid(3, 3, hexagonal).neighbours == 4).sum() == expected


@pytest.mark.parametrize("columns", [3, 200])
def test_the_main_plane_is_that_of_the_covariance(columns):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, columns)) * np.append([9, 5], np.ones(columns - 2)) + 100
    variances, vectors = np.linalg.eigh(np.cov(X.T))
    plane = main_plane(X, rng)
    np.testing.assert_allclose(plane.variances, variances[[-1, -2]], rtol=1e-4)
    np.testing.assert_allclose(plane.axes, (vectors[:, [-1, -2]] * np.sign(vectors[[0, 1], [-1, -2]])).T, atol=1e-3)


def test_the_linear_start_spans_a_deviation_with_its_long_side_on_the_main_axis():
    X = np.array([[-2.0, 0], [2, 0], [0, -1], [0, 1]]) * 1.5**0.5 + 5
    start = SOM((2, 3), epochs=(0, 0)).fit(X).prototypes_
    np.testing.assert_allclose(start, [[3, 4], [5, 4], [7, 4], [3, 6], [5, 6], [7, 6]])


def test_batch_training_equals_the_plain_rule():
    som = SOM((6, 5), epochs=(3, 2), rough_sigmas=(3, 2), rough_sample=None).fit(SQUARE)
    expected = SOM((6, 5), epochs=(0, 0)).fit(SQUARE).prototypes_
    apart = cdist(som.grid_.positions, som.grid_.positions, "sqeuclidean")
    for sigma in (3, 2.5, 2, 2, 1):
        pull = np.exp(-apart[:, cdist(SQUARE, expected).argmin(axis=1)] / (2 * sigma**2))
        expected = pull @ SQUARE / pull.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(som.prototypes_, expected)


@pytest.mark.parametrize(("total", "split"), [(1, (0, 1)), (10, (3, 7)), (20, (5, 15))])
def test_a_quarter_of_the_epochs_is_rough(total, split):
    np.testing.assert_array_equal(*(SOM(epochs=epochs).fit(SQUARE).prototypes_ for epochs in (total, split)))


@pytest.mark.parametrize(
    "options",
    [
        {"epochs": 10},
        {"epochs": 10, "algorithm": "sequential", "final_sigma": 0.3},
        {"epochs": 10, "algorithm": "sequential", "topology": "rectangular", "init": "random"},
        {"epochs": (3, 10), "algorithm": "sequential", "rough_sigmas": (10, 2.5), "final_sigma": 2, "decay": "inverse"},
    ],
)
def test_the_map_spreads_in_order_over_a_square(options):
    som = SOM((19, 17), **options).fit(SQUARE)
    assert som.topographic_error(SQUARE) < 0.1
    assert som.quantization_error(SQUARE) < 0.06


def test_sampling_the_rough_phase_costs_no_fit():
    X = np.random.default_rng(0).normal(size=(20_000, 4))
    sampled, full = (SOM((8, 7), rough_sample=size).fit(X).quantization_error(X) for size in (20, None))
    assert sampled == pytest.approx(full, rel=0.01)


def test_sequential_training_works_far_from_the_origin():
    near, far = ((SQUARE * 100 + shift).astype(np.float32) for shift in (0, 1e6))
    errors = [SOM(algorithm="sequential").fit(X).quantization_error(X) for X in (near, far)]
    assert errors[1] == pytest.approx(errors[0], rel=0.02)


def test_errors_and_hits_equal_their_definitions():
    som = SOM((5, 4), init="random", epochs=(0, 0)).fit(SQUARE)
    distances = cdist(SQUARE, som.prototypes_)
    first, second = distances.argsort(axis=1).T[:2]
    apart = np.linalg.norm(som.grid_.positions[first] - som.grid_.positions[second], axis=1)
    assert som.quantization_error(SQUARE) == pytest.approx(distances.min(axis=1).mean())
    assert som.topographic_error(SQUARE) == (apart > 1.01).mean() > 0.5
    np.testing.assert_array_equal(som.winners(SQUARE), first)
    np.testing.assert_array_equal(som.hits(SQUARE[:99]).ravel(), np.bincount(first[:99], minlength=20))
    np.testing.assert_array_equal(som.hits_, som.hits(SQUARE))


def test_u_matrix_of_a_tiny_map():
    som = SOM((2, 2)).fit(SQUARE[:, :1])
    som.prototypes_ = np.array([[0.0], [1], [3], [7]])
    np.testing.assert_allclose(som.u_matrix(full=True), [[2, 1, 3], [3, 2, 6], [3, 4, 5]])
    np.testing.assert_allclose(som.u_matrix(average="median"), [[2, 2], [3, 5]])
    som.grid_ = Grid(2, 2, hexagonal=False)
    np.testing.assert_allclose(som.u_matrix(full=True), [[2, 1, 3.5], [3, 4.5 / 2**0.5, 6], [3.5, 4, 5]])


def test_a_map_of_one_unit_is_the_mean():
    som = SOM((1, 1)).fit(SQUARE)
    np.testing.assert_allclose(som.prototypes_, [SQUARE.mean(axis=0)])
    assert (som.topographic_error(SQUARE), som.u_matrix().tolist()) == (0, [[0]])


def test_absom_without_exploring_is_the_batch_map():
    np.testing.assert_array_equal(ABSOM((5, 4), q0=1).fit(SQUARE).prototypes_, SOM((5, 4)).fit(SQUARE).prototypes_)


def test_absom_draws_units_in_proportion_to_their_pheromone():
    # The units start at 0 and 10 and win rows at summed distances of 3,000 and 1,000.
    X = np.repeat([0.0, 3, 9, 10], 1000)[:, None]
    absom = ABSOM((2, 1), q0=0, epochs=(0, 1), final_sigma=0.01).fit(X)
    np.testing.assert_allclose(absom.pheromone_, [3000, 1000])
    np.testing.assert_allclose(absom.prototypes_, X.mean(), atol=0.3)
    # A unit that has won no distance is never drawn, so it keeps its place.
    X = X[X[:, 0] != 9]
    np.testing.assert_allclose(absom.fit(X).prototypes_[:, 0], [X.mean(), 10])
