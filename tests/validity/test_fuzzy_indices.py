import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from agrupa import FuzzyCMeans, validity

U = np.array([[0.8, 0.1, 0.1], [0.6, 0.3, 0.1], [0.2, 0.7, 0.1], [0.1, 0.2, 0.7]])
OF_MEMBERSHIPS = [
    validity.partition_coefficient,
    validity.partition_entropy,
    validity.modified_partition_coefficient,
    validity.br_index,
    validity.variability_index,
]


def test_every_public_name_loads():
    assert all(callable(getattr(validity, name)) for name in dir(validity))
    assert not hasattr(validity, "dunn_index")


def test_worked_values():
    assert_allclose([index(U) for index in OF_MEMBERSHIPS], [0.55, 0.785154, 0.325, 0.341667, 0.308333], atol=1e-6)
    assert_allclose(validity.block_means(U), [[0.9, 0.5, 0.35], [0.5, 1, 0.4], [0.35, 0.4, 1]])
    assert_allclose([validity.br_index(U, "printed"), validity.br_index(U, "per_cluster")], 0.55)


def test_crisp_memberships_score_best():
    assert_allclose([index(np.eye(3)[[0, 1, 1, 2]]) for index in OF_MEMBERSHIPS], [1, 0, 1, 1, 1])


@pytest.mark.parametrize(("squared", "scatter", "gap", "to_middle"), [(True, 7.125, 16, 4), (False, 3, 4, 2)])
def test_indices_with_distances_by_hand(squared, scatter, gap, to_middle):
    # u^2 sums to 1.5, and its terms 1, 1/4 and 1/4 meet the distances 2, 0.5 and 3.5.
    X, memberships, centres = [[-2], [0.5]], [[1, 0], [0.5, 0.5]], [[0], [4]]
    assert validity.xie_beni(X, memberships, centres, squared=squared) == pytest.approx(scatter / 2 / gap)
    assert validity.fukuyama_sugeno(X, memberships, centres, squared=squared) == pytest.approx(
        scatter - 1.5 * to_middle
    )


def test_coinciding_centres_make_xie_beni_infinite():
    assert validity.xie_beni([[0], [1]], np.eye(2), [[0.5], [0.5]]) == np.inf


@pytest.mark.parametrize(
    ("load", "expected"),
    [
        (load_iris, [0.860, 0.247, 0.078, 0.751, 0.568, 0.668, 0.832]),
        (load_wine, [0.625, 0.558, 0.492, 0.329, 0.132, 0.376, 0.604]),
        (load_breast_cancer, [0.698, 0.471, 0.312, 0.447, 0.018, 0.302, 0.664]),
        (None, [0.783, 0.358, 0.219, 0.521, 0.218, 0.418, 0.699]),
    ],
    ids=["iris", "wine", "wdbc", "glass"],
)
def test_reference_values_on_real_data(load, expected, request):
    if load:
        X = load().data
    else:
        X = np.loadtxt(request.getfixturevalue("public_data") / "uci" / "glass.data", delimiter=",")[:, 1:-1]
    X = validity.scale(X, "range")
    two, three = (FuzzyCMeans(c, m=2).fit(X) for c in (2, 3))
    found = [
        validity.partition_coefficient(two.memberships_),
        validity.partition_entropy(two.memberships_),
        validity.xie_beni(X, two.memberships_, two.cluster_centers_),
        validity.br_index(two.memberships_),
        validity.br_index(three.memberships_),
        validity.br_index(three.memberships_, "printed"),
        validity.br_index(two.memberships_, "per_cluster"),
    ]
    assert_allclose(found, expected, atol=0.002)


@given(
    st.integers(0, 999), st.integers(1, 60), st.integers(2, 7), st.sampled_from(["thesis", "printed", "per_cluster"])
)
def test_the_sorted_computation_equals_the_full_matrix_with_ties(seed, n, c, form):
    memberships = np.random.default_rng(seed).multinomial(5, np.full(c, 1 / c), n) / 5
    labels, full = memberships.argmax(axis=1), np.minimum(memberships[:, None], memberships).sum(axis=2)
    blocks = [[full[np.ix_(labels == a, labels == b)] for b in np.unique(labels)] for a in np.unique(labels)]
    assert_allclose(validity.block_means(memberships), [[block.mean() for block in row] for row in blocks])
    assert_allclose(validity.proximity_matrix(memberships), full, atol=1e-12)
    br = validity.br_index(memberships, form)
    assert_allclose(br, validity.block_index(full, labels, form), atol=1e-12)
    spread = np.mean([row[a].std() for a, row in enumerate(blocks)])
    assert_allclose(validity.variability_index(memberships, form), br - spread, atol=1e-12)


def test_variability_spans_tasks_on_any_number_of_threads():
    memberships = np.random.default_rng(0).dirichlet([1, 1], 1300)
    picture = validity.proximity_picture(memberships)
    cut = picture.borders[1]
    spread = (picture.matrix[:cut, :cut].std() + picture.matrix[cut:, cut:].std()) / 2
    one, three = (validity.variability_index(memberships, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert one == three == pytest.approx(validity.br_index(memberships) - spread)


def test_br_takes_more_rows_than_a_matrix_could_and_variability_refuses_them():
    many = U.repeat(100_000, axis=0)
    assert validity.br_index(many.astype(np.float32)) == pytest.approx(0.341667, abs=1e-6)
    with pytest.raises(ValueError, match="too many"):
        validity.variability_index(many)


def test_an_empty_cluster_has_no_block_but_its_column_counts():
    assert validity.br_index([[0.7, 0.3, 0], [0, 0.3, 0.7]]) == pytest.approx(0.7)
    assert np.isnan(validity.br_index(U[:2]))


def test_block_index_takes_any_labels():
    assert validity.block_index([[4, 1, 2], [1, 5, 0], [2, 0, 4]], ["b", "a", "b"]) == pytest.approx(3.5)


@pytest.mark.parametrize("index", OF_MEMBERSHIPS)
@pytest.mark.parametrize(
    ("memberships", "cause"),
    [
        ([[0.5, 0.5], [0.5, 0.4]], "row 1 sums to 0.9"),
        (U.T, "transpose"),
        ([[1.5, -0.5]], "negative"),
        ([[np.nan, 1]], "NaN"),
        ([[1], [1]], "at least 2 columns"),
    ],
)
def test_bad_memberships_are_named(index, memberships, cause):
    with pytest.raises(ValueError, match=cause):
        index(memberships)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: validity.br_index(U, "other"), "form must be"),
        (lambda: validity.block_index(np.eye(3), [0, 1]), "3 rows"),
        (lambda: validity.xie_beni(U, U, U[:3], m=1), "greater than 1"),
        (lambda: validity.xie_beni(U, U, U[:2]), "2 centres"),
        (lambda: validity.fukuyama_sugeno(U * np.nan, U, U[:3]), "NaN"),
    ],
)
def test_other_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
