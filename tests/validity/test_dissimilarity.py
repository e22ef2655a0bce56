import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import nan_euclidean_distances

from agrupa import validity

TABLE = pd.DataFrame({"size": [1, 3, 5], "colour": ["red", "blue", "red"], "rare": [0, 0, 1], "grade": list("lmh")})
OPTIONS = {"kinds": {"rare": "asymmetric"}, "levels": {"grade": list("lmh")}}


@pytest.mark.parametrize("table", [TABLE, pl.from_pandas(TABLE)], ids=["pandas", "polars"])
def test_gower_worked_values(table):
    expected = [[0, 2 / 3, 3 / 4], [2 / 3, 0, 3 / 4], [3 / 4, 3 / 4, 0]]
    assert_allclose(validity.gower_dissimilarity(table, **OPTIONS), expected)
    assert validity.gower_dissimilarity(table, **OPTIONS, weights={"colour": 3})[0, 1] == pytest.approx(4 / 5)


def test_new_rows_use_the_stored_ranges_and_clip():
    new = pd.DataFrame({"grade": ["l"], "size": [7], "colour": ["green"], "rare": [None]})
    assert_allclose(validity.fit_gower(TABLE, **OPTIONS).between(new, TABLE), [[2 / 3, 2.5 / 3, 2.5 / 3]])


def test_kinds_follow_the_column_types():
    table = pd.DataFrame(
        {
            "day": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05", None]),
            "grade": pd.Categorical(list("lmll"), categories=list("lmh"), ordered=True),
            "flag": [False] * 4,
            "constant": pd.array([7, 7, 7, None], "Int64"),
        }
    )
    assert_allclose(validity.gower_dissimilarity(table)[1], [0.75 / 4, 0, 1.25 / 4, 0.5 / 2])


def test_rows_with_nothing_to_compare():
    rows = [[np.nan, 0], [1, 0], [2, np.nan], [np.nan, np.nan]]
    found = validity.gower_dissimilarity(rows, {1: "asymmetric"})
    assert_allclose(found[0], [0, 0, np.nan, np.nan])
    assert found[3, 3] == 0


def test_binary_and_nominal_equal_scipy():
    codes = np.random.default_rng(0).integers(0, 4, (300, 4))
    flags = codes == 0
    assert_allclose(validity.nominal_dissimilarity(codes.astype(str)), cdist(codes, codes, "hamming"))
    assert_allclose(validity.binary_dissimilarity(flags), cdist(flags, flags, "hamming"))
    assert_allclose(validity.binary_dissimilarity(flags, asymmetric=True), cdist(flags, flags, "jaccard"))


def test_numeric_equals_scipy_and_scikit_learn():
    X = np.random.default_rng(0).normal(0, 9, (30, 3))
    scaled = validity.scale(X, "mad")
    assert_allclose(validity.numeric_dissimilarity(X, "manhattan", scaling="mad"), cdist(scaled, scaled, "cityblock"))
    X[::4, 1] = np.nan
    assert_allclose(validity.numeric_dissimilarity(X, scaling=None), nan_euclidean_distances(X))


def test_ordinal_counts_ranks_not_values():
    rows = [[1, "x", "low"], [10, "x", "high"], [1000, "x", "low"]]
    found = validity.ordinal_dissimilarity(rows, "manhattan", levels={2: ["low", "middle", "high", "top", "peak"]})
    assert_allclose(found[0], [0, 1, 1])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kinds": {"weight": "numeric"}}, "no column 'weight'"),
        ({"kinds": "ratio"}, "one of numeric"),
        ({"kinds": {"colour": "numeric"}}, "'colour' must hold numbers"),
        ({"kinds": {"size": "asymmetric"}}, "3, which is neither"),
        ({"kinds": {"size": "binary"}}, "5, which is a third"),
        ({"levels": {"grade": ["l", "m"]}}, "'h', which is not one of its levels"),
        ({"levels": {"grade": list("lmhl")}}, "repeat"),
        ({"weights": {"size": -1}}, "not negative"),
        ({"weights": dict.fromkeys(TABLE, 0)}, "above 0"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        validity.gower_dissimilarity(TABLE, **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: validity.fit_gower(TABLE).between(TABLE[["size"]]), "no column 'colour'"),
        (lambda: validity.numeric_dissimilarity([[1], [np.inf]]), "infinity"),
        (lambda: validity.numeric_dissimilarity([[1]], "cosine"), "metric must be"),
        (lambda: validity.nominal_dissimilarity([]), "at least one row"),
        (lambda: validity.nominal_dissimilarity(np.zeros((20_001, 1))), "sample of the rows"),
    ],
)
def test_bad_tables_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
