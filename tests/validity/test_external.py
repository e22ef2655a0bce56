import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy as shannon
from sklearn.metrics import adjusted_rand_score, mutual_info_score, pair_confusion_matrix

from agrupa.validity.external import adjusted_rand, entropy, f_measure, jaccard, purity

MEASURES = [entropy, purity, f_measure, jaccard]
LABEL_PAIRS = st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=6, max_size=40)


@pytest.mark.parametrize(("measure", "expected"), list(zip(MEASURES, [0.540852, 5 / 6, 29 / 35, 4 / 9], strict=True)))
def test_worked_example(measure, expected):
    assert measure(list("aaabbb"), [7, 7, -1, -1, -1, -1]) == pytest.approx(expected)


@pytest.mark.parametrize("labels", [[0], [0, 1, 2], [5, 5, 2, 2, 2]])
def test_equal_partitions_score_best(labels):
    assert [measure(labels, labels) for measure in MEASURES] == [0, 1, 1, 1]


@given(LABEL_PAIRS)
def test_entropy_and_jaccard_agree_with_scikit_learn(pairs):
    classes, clusters = np.transpose(pairs)
    nats = shannon(np.bincount(classes)) - mutual_info_score(classes, clusters)
    (_, only_cluster), (only_class, both) = pair_confusion_matrix(classes, clusters)
    assert entropy(classes, clusters) == pytest.approx(nats / np.log(2), abs=1e-9)
    assert jaccard(classes, clusters) == pytest.approx(both / (both + only_class + only_cluster))


@pytest.mark.parametrize(
    ("classes", "clusters", "cause"),
    [([0, 1], [0], "has 2 labels"), ([], [], "at least one"), ([[0]], [0], "1-D"), (["a", None], [0, 1], "missing")],
)
def test_bad_labels_are_named(classes, clusters, cause):
    with pytest.raises(ValueError, match=cause):
        purity(classes, clusters)


def test_the_adjusted_rand_index_worked_by_hand():
    # Of 15 pairs, 4 share both, 6 a class and 7 a cluster; chance gives 42 / 15.
    assert adjusted_rand([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]) == pytest.approx((4 - 2.8) / (6.5 - 2.8))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1, max_size=30))
def test_the_adjusted_rand_index_is_scikit_learns(pairs):
    assert adjusted_rand(*np.transpose(pairs)) == pytest.approx(adjusted_rand_score(*np.transpose(pairs)))
