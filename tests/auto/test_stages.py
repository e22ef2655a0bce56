import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_moons

from agrupa.auto.assess import assess
from agrupa.auto.density.boundary import _local_densities, measure_boundaries, project
from agrupa.auto.density.components import find_components
from agrupa.auto.density.density_tree import _link_keys, split_at_gaps
from agrupa.auto.neighbour_graph import neighbour_graph
from agrupa.auto.ties import spread_ties, without_copies
from agrupa.kernels.rows import internal_rows
from agrupa.matrix.columns import ColumnType
from agrupa.matrix.labels import agreed, cross_counts
from agrupa.matrix.typed_rows import TypedRows


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_sheet_with_thin_noise_has_two_dimensions(rng):
    X = np.c_[rng.random((2000, 2)), rng.normal(0, 0.005, (2000, 6))]
    assert neighbour_graph(X).dimension() == pytest.approx(2, abs=0.2)


def test_no_region_lies_across_a_gap(rng):
    band = rng.random((600, 2)) * [4, 1]
    labels = split_at_gaps(neighbour_graph(np.vstack([band, band + np.array([0, 1.4])])), 10)
    assert not set(labels[:600]) & set(labels[600:])
    assert labels.max() < 10


def test_links_sort_by_mutual_reachability_and_each_pair_comes_once(rng):
    graph = neighbour_graph(rng.normal(size=(200, 2)))
    index, lengths, core = graph.neighbours, graph.log_distance, graph.log_distance[:, 2].copy()
    keys = np.empty(index.size, np.int64)
    row, rank = np.divmod(np.sort(keys[: _link_keys(index, lengths, core, 13, keys)]) % 2**13, 32)
    levels = np.maximum(np.maximum(core[:, None], core[index]), lengths) + 1e-3 * lengths
    assert np.diff(levels[row, rank]).min() > -1e-11
    pairs = {frozenset((one, other)) for one in range(200) for other in index[one]}
    assert set(map(frozenset, zip(row, index[row, rank], strict=True))) == pairs
    assert len(row) <= len(pairs) + 200  # a row's last link cannot tell whether it is mutual


def test_gaussians_make_few_components_and_share_none(rng):
    X, truth = make_blobs([400] * 3, centers=[[0, 0], [5, 0], [0, 5]], random_state=0)
    components = find_components(X, neighbour_graph(X).among(np.arange(1200)), 10, rng)
    assert components.max() < 6
    assert cross_counts(components, truth).max(axis=1).sum() > 3 * 385


def test_held_out_places_equal_refitting_without_the_row(rng):
    X, side = rng.normal(size=(30, 4)), np.arange(30) >= 12
    X[side] += 1

    def scatter(rows):
        residuals = np.vstack([part - part.mean(axis=0) for part in (X[rows & ~side], X[rows & side])])
        return residuals.T @ residuals

    ridge, expected = scatter(np.ones(30, bool)).trace() / 30 * np.eye(4), []
    for row, rest in zip(X, ~np.eye(30, dtype=bool), strict=True):
        low, high = X[rest & ~side].mean(axis=0), X[rest & side].mean(axis=0)
        direction = np.linalg.solve(scatter(rest) + ridge, high - low)
        expected.append((row - low) @ direction / ((high - low) @ direction))
    np.testing.assert_allclose(project(X, 12)[1], expected)


def border_between(first, second):
    X = np.vstack([first, second])
    graph = neighbour_graph(X)
    return measure_boundaries(X, graph, [np.split(np.arange(len(X)), [len(first)])])[0]


def test_a_border_between_gaussians_has_the_worked_values(rng):
    border = border_between(rng.normal(size=(20_000, 1)), rng.normal(4, 1, (20_000, 1)))
    assert border.separation == pytest.approx(4, rel=0.02)
    assert border.density == pytest.approx(0.42, abs=0.02)  # 2 (F(2.9) - F(1.1)) / (F(0.9) - F(-0.9)), F normal
    assert (border.outer_tails, border.inner_tails) == pytest.approx((0.80, 0.80), abs=0.03)
    assert border.deep_valley > 20
    assert border.is_clear()


def test_two_halves_of_a_box_have_no_valley(rng):
    border = border_between(rng.random((5000, 1)), 1 + rng.random((5000, 1)))
    assert border.separation == pytest.approx(12**0.5, rel=0.02)
    assert border.deep_valley < 0 < border.valley < 3
    assert not border.is_clear()


def test_local_densities_equal_numpy(rng):
    places, sparsity, neighbours = rng.normal(0.5, 0.6, 60), rng.normal(size=60), rng.integers(60, size=(60, 5))
    places[50:] = np.nan
    spots, widths = np.array([[[0.4], [0], [1]], [[0.2], [0.2], [0.3]]])
    offsets, excess = places[:50] - spots, sparsity[:50] - sparsity[:50].mean()
    weights = np.exp(-3 * (offsets / widths) ** 2 - excess)
    crossing = (offsets[..., None] * (places[neighbours[:50]] - spots[..., None]) < 0).sum(axis=(1, 2))
    expected = [0.5 + (abs(offsets) < 0.18).sum(axis=1), 1 + crossing, weights @ excess / weights.sum(axis=1)]
    np.testing.assert_allclose(_local_densities(places, np.arange(50), neighbours, sparsity, 0.2, 0.3), expected)


def test_spreading_fills_steps_but_not_true_gaps(rng):
    column = np.sort(spread_ties(np.repeat([1.0, 2, 3, 101, 102, 103], 200)[:, None], rng)[:, 0])
    steps = np.sort(np.diff(column) / np.ptp(column))
    assert steps[-1] > 0.9
    assert 0 < steps[0] <= steps[-2] < 0.001


def test_copies_count_once_unless_there_are_few_distinct_rows():
    counts = np.array([2, 4] * 20 + [40])
    assert without_copies(np.arange(41.0)[:, None], counts).tolist() == [1, 2] * 20 + [20]
    assert without_copies(np.arange(82.0).reshape(41, 2), counts).tolist() == [1] * 40 + [10]
    assert without_copies(np.eye(2), np.array([50, 50])).tolist() == [50, 50]


def test_equal_rows_take_their_most_frequent_label():
    assert agreed(np.array([0, 2, 2, 0, 1]), np.array([0, 0, 0, 1, 2])).tolist() == [2, 2, 2, 0, 1]


def typed(X):
    return TypedRows(internal_rows(X), [ColumnType()] * X.shape[1], X)


def test_a_label_that_no_row_takes_is_dropped():
    X = np.array([[0.0], [5], [5.1]])
    grouping = assess(typed(X), np.array([[0.0], [99], [5]]), np.arange(3))[0]
    assert (grouping.predict(X).tolist(), grouping.prototypes.labels.tolist()) == ([1, 0, 0], [1, 0])


def test_another_method_is_judged_by_where_it_cuts():
    blobs, moons = (
        make_blobs(600, centers=9 * np.eye(2), random_state=0)[0],
        make_moons(600, noise=0.05, random_state=0)[0],
    )
    for X, verdict in (
        (blobs, "distinct"),
        (moons, "overlapping"),
        (np.random.default_rng(0).random((600, 2)), "none"),
    ):
        assert assess(typed(X), KMeans(2, random_state=0).fit(X).cluster_centers_, np.arange(2))[1].word == verdict
