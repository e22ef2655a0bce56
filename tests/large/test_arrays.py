import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from agrupa import SOM, SOMAK, SOMK, AutoCluster, FuzzyCMeans, checks
from agrupa.checks import count_distinct_rows
from agrupa.kernels.blocks import Blocks, Part
from agrupa.kernels.rows import Rows, different_rows, farthest
from agrupa.kernels.sums import column_extremes, nearest_sums
from agrupa.matrix.sampling import rows_of_groups

ESTIMATORS = [AutoCluster(), SOM((6, 5)), SOMK(first=SOM((6, 5))), SOMAK(4, first=SOM((6, 5))), FuzzyCMeans(5)]


def in_blocks(X, cuts):
    """Parts of two blocks each, some of them empty."""
    parts = np.split(X, sorted(cuts))
    blocks = Blocks([Part(np.array_split(part, 2)) for part in parts], iter).with_lengths([*map(len, parts)])
    return Rows(blocks, np.zeros_like(X[:1]))


@given(st.lists(st.integers(0, 200), max_size=6), st.integers(0, 99))
def test_any_split_into_blocks_gives_what_the_whole_array_gives(cuts, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(4, size=(200, 3)).astype(float)  # full of ties
    labels, wanted = rng.integers(5, size=200), rng.integers(200, size=30)
    rows = in_blocks(X, cuts)
    np.testing.assert_array_equal(rows[wanted], X[wanted])
    np.testing.assert_array_equal(column_extremes(rows), column_extremes(X))
    np.testing.assert_array_equal(nearest_sums(rows, X[:4])[0], nearest_sums(X, X[:4])[0])
    np.testing.assert_array_equal(different_rows(rows, 9), np.unique(X, axis=0, return_index=True)[1][:9])
    assert count_distinct_rows(rows, 100) == len(np.unique(X, axis=0))
    distances = ((X - X[0]) ** 2).sum(axis=1)
    np.testing.assert_array_equal(farthest(rows, X[:1], 7, 1)[0], np.argsort(-distances, kind="stable")[:7])
    drawn = rows_of_groups(in_blocks(labels, cuts), quotas := np.array([0, 2, 0, 9, 500]))
    np.testing.assert_array_equal(drawn, rows_of_groups(labels, quotas))
    np.testing.assert_array_equal(np.bincount(labels[drawn]), np.minimum(quotas, np.bincount(labels)))


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_an_estimator_finds_the_same_in_blocks(estimator, blobs):
    whole, split = clone(estimator).fit(blobs[0]), clone(estimator).fit(in_blocks(blobs[0], [0, 77, 20_000]))
    np.testing.assert_array_equal(split.labels_, whole.labels_)
    for name in {"prototypes_", "cluster_centers_", "memberships_", "confidence_", "outlier_"} & vars(whole).keys():
        np.testing.assert_allclose(getattr(split, name), getattr(whole, name), atol=1e-9)


def test_a_rare_group_is_found_though_only_some_of_its_distances_are_gathered(monkeypatch):
    monkeypatch.setattr("agrupa.auto.isolated._MOST_NEAR", 100)
    rng = np.random.default_rng(0)
    X = np.vstack([rng.standard_normal((100_000, 3)), rng.standard_normal((150, 3)) + 30])
    np.testing.assert_array_equal(AutoCluster().fit(X).labels_, np.arange(len(X)) >= 100_000)


def test_more_groups_than_a_map_has_units_or_than_a_sample_has_values():
    X = np.vstack([np.zeros((30_000, 2)), [[1, 1], [5, 5], [9, 0]]])
    for estimator in (SOMK(4, first=SOM((1, 2))), FuzzyCMeans(4), AutoCluster(4)):
        assert len(np.unique(estimator.fit(in_blocks(X, [10_000])).labels_)) == 4


@pytest.mark.parametrize("dtype", ["float32", "int16"])
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_a_memory_map_is_never_converted_whole(estimator, dtype, blobs, monkeypatch):
    np.save("rows.npy", (100 * blobs[0]).astype(dtype))
    mapped = np.load("rows.npy", mmap_mode="r")
    expected = clone(estimator).fit(np.array(mapped))

    def watched(estimator, X, **options):
        rows = validate(estimator, X, **options)
        assert len(rows) < len(mapped) or np.shares_memory(rows, mapped)
        return rows

    validate = checks.validate_data
    monkeypatch.setattr(checks, "validate_data", watched)
    fitted = clone(estimator).fit(mapped)
    assert adjusted_rand_score(fitted.labels_, expected.labels_) == 1
    np.testing.assert_array_equal(fitted.predict(mapped), fitted.labels_)


@pytest.mark.parametrize("algorithm", ["batch", "sequential"])
def test_a_map_fed_a_sorted_stream_fits_as_well_as_one_that_saw_all_rows(algorithm, blobs):
    X, som = blobs[0], SOM((8, 6), algorithm=algorithm)
    whole = clone(som).fit(X)
    for batch in np.array_split(X, 12):
        som.partial_fit(batch)
    assert som.n_samples_seen_ == len(X)
    np.testing.assert_array_equal(som.labels_, som.predict(batch))
    assert som.quantization_error(X) < 1.05 * whole.quantization_error(X)


def test_partial_fit_carries_on_from_fit_and_fit_starts_afresh(blobs):
    X, truth = blobs
    som = SOM((8, 6)).fit(X[truth < 2]).partial_fit(X[truth >= 2])
    assert all(som.quantization_error(X[truth == group]) < 3 for group in range(4))
    np.testing.assert_array_equal(som.fit(X).prototypes_, SOM((8, 6)).fit(X).prototypes_)
