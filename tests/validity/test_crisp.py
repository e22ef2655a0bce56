import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import metrics

from agrupa.validity.crisp import CRISP_INDICES, CrispScorer, silhouette


@given(n=st.integers(8, 80), d=st.integers(1, 5), k=st.integers(2, 7), tied=st.booleans())
def test_the_indices_equal_scikit_learns(n, d, k, tied):
    rng = np.random.default_rng([n, d, k])
    X, labels = rng.normal(size=(n, d)), rng.permutation(np.r_[np.arange(k), rng.integers(k, size=n - k)]) * 2 - 1
    X = X.round() + 0.01 * labels[:, None] if tied else X
    expected = {name: getattr(metrics, f"{name}_score")(X, labels) for name in CRISP_INDICES}
    assert CrispScorer(X)(labels) == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_the_silhouette_has_the_worked_value():
    X = np.array([[0.0], [2], [6]])
    assert silhouette(cdist(X, X), np.array([0, 0, 1])) == pytest.approx((4 / 6 + 2 / 4 + 0) / 3)


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2]])
def test_one_group_or_one_for_each_row_has_no_score(labels):
    assert np.isnan(list(CrispScorer(np.eye(3))(np.array(labels)).values())).all()


@pytest.mark.parametrize(("unit", "origin"), [(1e-30, 0), (1e30, 0), (1, 1e9)])
def test_units_and_origin_change_no_score(unit, origin):
    X, labels = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 3
    assert CrispScorer(unit * X + origin)(labels) == pytest.approx(CrispScorer(X)(labels), rel=1e-4)
