"""What every prototype method promises."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.utils.estimator_checks import parametrize_with_checks

from agrupa import ABSOM, ASCA, ASCAK, SOINAK, SOINN, SOM, SOMAK, SOMK, AntKMeans, TwoStage
from agrupa.kernels.nearest import nearest

FEW_ANTS = AntKMeans(2, n_iter=3)
FINDING_K = [
    SOM(),
    SOM(algorithm="sequential", epochs=2),
    ABSOM(),
    SOINN(),
    SOINN(refine=False),
    ASCA(),
    SOMK(),
    SOMK(assign="centroid", denoise=True),
    SOMAK(second=FEW_ANTS),
    ASCAK(second=FEW_ANTS),
    SOINAK(second=FEW_ANTS),
]
every_method = pytest.mark.parametrize("method", [*FINDING_K, FEW_ANTS, TwoStage(SOM(), KMeans(2))], ids=repr)
finding_k = pytest.mark.parametrize("method", FINDING_K, ids=repr)


def expected_failures(estimator):
    if isinstance(estimator, SOM) and estimator.shape is None:
        return {"check_clustering": "a map's labels are its many units, not groups; a map of three units passes"}
    if isinstance(estimator, AntKMeans):
        failures = {"check_sample_weight_equivalence_on_dense_data": "random draws differ between weights and repeats"}
        if estimator.n_clusters > 4:
            too_few = "the check's table has 4 distinct rows, and more groups than that are refused; 2 groups pass"
            failures |= dict.fromkeys(["check_sample_weights_shape", "check_sample_weights_not_overwritten"], too_few)
        return failures
    if isinstance(estimator, ASCA):
        return {"check_sample_weight_equivalence_on_dense_data": "a cluster needs three rows, whatever their weight"}
    return {}


@parametrize_with_checks(
    [
        *(method() for method in (SOM, ABSOM, SOINN, ASCA, AntKMeans, SOMK, SOMAK, ASCAK, SOINAK)),
        SOM((3, 1), algorithm="sequential", final_sigma=0.3),
        TwoStage(SOM(), KMeans(2)),
        FEW_ANTS,
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@every_method
def test_prototypes_are_the_whole_model_with_any_threads_and_after_pickling(method):
    X = make_blobs(12_000, 48, centers=4, random_state=0)[0].astype(np.float32)
    one, three = (clone(method).set_params(n_jobs=n_jobs).fit(X) for n_jobs in (1, 3))
    np.testing.assert_array_equal(one.prototypes_, three.prototypes_)
    np.testing.assert_array_equal(one.labels_, three.labels_)
    np.testing.assert_array_equal(one.prototype_labels_[nearest(X, one.prototypes_)[0]], one.labels_)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(one)).predict(X), one.labels_)


@every_method
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_a_value_that_is_not_finite_is_named(method, value, cause):
    with pytest.raises(ValueError, match=cause):
        clone(method).fit([[0, 1], [value, 2], [3, 4]])


@finding_k
@pytest.mark.parametrize("n_rows", [1, 40])
def test_equal_rows_make_one_group(method, n_rows):
    fitted = clone(method).fit(np.full((n_rows, 3), 0.1))
    assert fitted.labels_.tolist() == [0] * n_rows
    np.testing.assert_allclose(fitted.prototypes_, 0.1)


@pytest.mark.parametrize("method", [AntKMeans, SOMK, SOMAK, ASCAK, SOINAK])
def test_k_can_reach_the_number_of_distinct_rows_but_not_pass_it(method):
    X = np.repeat([[0.0], [1e-3], [2e-3], [50], [51]], 20, axis=0)
    assert np.bincount(method(5).fit_predict(X)).tolist() == [20] * 5
    with pytest.raises(ValueError, match="6 groups from 5 distinct rows"):
        method(6).fit(X)


@finding_k
@given(
    arrays(np.float64, st.tuples(st.integers(1, 30), st.integers(1, 3)), elements=st.integers(-3, 3)),
    st.sampled_from([1e-90, 1.0, 1e90]),
)
def test_small_repetitive_tables_give_finite_prototypes_and_gap_free_labels(method, X, scale):
    fitted = clone(method).fit(X * scale)
    assert np.isfinite(fitted.prototypes_).all()
    assert np.unique(fitted.labels_).tolist() == list(range(fitted.prototype_labels_.max() + 1))
    np.testing.assert_array_equal(fitted.predict(X * scale), fitted.labels_)


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (SOM, "shape", (0, 3)),
        (SOM, "shape", 5),
        (SOM, "algorithm", "online"),
        (SOM, "epochs", 2.5),
        (SOM, "final_sigma", np.nan),
        (SOM, "learning_rates", (2, 0.1)),
        (SOM, "random_state", -1),
        (ABSOM, "q0", 1.5),
        (SOINN, "period", 0),
        (SOINN, "noise", 1),
        (ASCA, "merge_factor", -1),
        (AntKMeans, "n_clusters", None),
        (AntKMeans, "init", [[0, 0]]),
        (SOMK, "assign", "nearest"),
        (SOMK, "n_clusters", 0),
        (SOMK, "first", KMeans()),
    ],
)
def test_a_bad_parameter_is_named(method, name, value):
    with pytest.raises(ValueError, match=name):
        method(**{name: value}).fit(np.eye(10))
