import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import skew
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from agrupa import TablePreparer
from agrupa.analysis.demo import demo_table

N = 1000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def prepared(columns, **options):
    return TablePreparer(**options).fit_transform(pd.DataFrame(columns))


BY_NAME = "columns are matched by name, so extra ones pass and a missing one is named"
DIFFERENT_BY_DESIGN = {
    "check_n_features_in_after_fitting": BY_NAME,
    "check_fit1d": "a 1-D array is a table of one column",
    "check_fit2d_predict1d": "a 1-D array is a table of one column",
    "check_fit2d_1sample": "one row is refused because all its columns are constant",
    "check_estimators_empty_data_messages": "the message speaks of a table",
}


@parametrize_with_checks([TablePreparer()], expected_failed_checks=lambda _: DIFFERENT_BY_DESIGN)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_it_works_in_a_pipeline_and_names_its_output():
    table = demo_table(300)
    pipeline = make_pipeline(TablePreparer(ignore=["region", "channel"]), KMeans(4, random_state=0)).fit(table)
    assert (pipeline.predict(table.iloc[:, ::-1]) == pipeline[-1].labels_).all()
    frame = pipeline[0].set_output(transform="pandas").transform(table)
    assert list(frame) == ["age", "income", "orders_per_year", "average_basket", "newsletter"]


@given(st.floats(-9, 9), st.sampled_from(["auto", "zscore", "mad", "range"]))
def test_units_do_not_matter(power, scale):
    rng = np.random.default_rng(1)
    columns = {"amount": rng.lognormal(3, 1.5, 200), "heat": rng.normal(20, 5, 200)}
    converted = {"amount": columns["amount"] * 10**power, "heat": columns["heat"] * 1.8 + 32}
    np.testing.assert_allclose(prepared(converted, scale=scale), prepared(columns, scale=scale), atol=1e-5)


def test_a_skewed_amount_becomes_symmetric_and_keeps_its_order(rng):
    amount = np.sort(rng.lognormal(5, 1.2, N))
    column = prepared({"amount": amount})[:, 0]
    assert abs(skew(column)) < 0.4
    assert (np.diff(column) >= 0).all()


def test_a_second_hump_is_not_taken_for_skew(rng):
    values = np.append(rng.normal(0, 1, 800), rng.normal(10, 1, 200))
    assert np.corrcoef(prepared({"x": values})[:, 0], values)[0, 1] > 0.9999


def test_wild_values_stay_outermost_without_squashing_the_rest(rng):
    column = prepared({"x": np.append(rng.normal(size=N), [1e9, -1e300])})[:, 0]
    assert column[:N].std() == pytest.approx(1, abs=0.05)
    assert column[:N].max() < column[N] < 9
    assert -9 < column[N + 1] < column[:N].min()


@pytest.mark.parametrize("values", [(0, 1), ("no", "yes"), ("red", "blue"), (1, 5), (0.0, 2500.5)])
def test_a_rare_flag_is_one_spread_wide(rng, values):
    assert np.ptp(prepared({"x": np.array(values)[(rng.random(N) < 0.02).astype(int)]})) == pytest.approx(1)


def test_the_values_of_a_category_are_ordered_by_what_their_rows_are_like(rng):
    kind = rng.integers(0, 4, N)
    X = prepared({"x": np.array([9, 0, 5, 0])[kind] + rng.normal(size=N), "kind": np.array(list("abcd"))[kind]})
    a, b, c, d = (X[kind == value, 1][0] for value in range(4))
    assert a < c < min(b, d)
    np.testing.assert_allclose(np.diff(np.sort([a, b, c, d])), 5**-0.5, rtol=0.1)  # even shares, spread 1/2
    assert X[:, 1].std() == pytest.approx(0.5)


def test_a_table_of_categories_alone_keeps_its_groups(rng):
    kind = rng.integers(0, 4, N)
    answers = {
        f"q{i}": np.where(rng.random(N) < 0.85, rng.permutation(4)[kind], rng.integers(0, 4, N)) for i in range(12)
    }
    X = prepared({name: np.array(list("wxyz"))[codes] for name, codes in answers.items()})
    assert adjusted_rand_score(kind, KMeans(4, n_init=5, random_state=0).fit_predict(X)) > 0.95


def test_thousands_of_values_take_no_more_room(rng):
    towns = pd.Series(np.minimum(rng.zipf(1.3, 30_000), rng.integers(3000, 9000, 30_000))).map("town {}".format)
    assert towns.nunique() > 2000
    assert prepared({"town": towns, "x": rng.normal(size=len(towns))}).shape == (30_000, 2)


def test_a_gap_is_filled_from_rows_like_its_own(rng):
    side = np.repeat([-5.0, 5.0], N // 2)
    x, y = side + rng.normal(size=N), side + rng.normal(size=N)
    y[::5] = np.nan
    filled = prepared({"x": x, "y": y}, scale="none")[::5, 1]
    assert (np.sign(filled) == np.sign(side[::5])).all()
    assert (filled - side[::5]).std() == pytest.approx(1, abs=0.2)


def test_gaps_are_filled_when_no_row_is_complete(rng):
    X = rng.normal(100, 1, (90, 3))
    X[np.arange(90), np.arange(90) % 3] = np.nan
    assert np.abs(prepared(X, scale="none") - 100).max() < 5


def test_scales_and_weights():
    columns = {"x": [1.5, 2.5, 6.5], "y": [0.5, 0.25, 0.0]}
    np.testing.assert_array_equal(prepared(columns, scale="none", weights={"y": 4}), [[1.5, 2], [2.5, 1], [6.5, 0]])
    np.testing.assert_allclose(prepared(columns, scale="range"), [[-1, 1], [-0.6, 0], [1, -1]], atol=1e-6)


def test_declared_orders_give_ranks():
    columns = {"cut": ["Ideal", "Fair", "premium", "Fair"]}
    for role in (["fair", "premium", "ideal"], "ordinal:Fair<Premium<Ideal"):
        assert prepared(columns, roles={"cut": role}, scale="none")[:, 0].tolist() == [2, 0, 1, 0]


def test_asymmetric_flags_compare_rows_by_their_shared_yeses():
    flags = pd.DataFrame([[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0], [1, 1, 0, 1]], columns=list("abcd"))
    X = prepared(flags, roles=dict.fromkeys("abcd", "asymmetric"))
    assert [((X[0] - X[1]) ** 2).sum(), ((X[2] - X[3]) ** 2).sum()] == pytest.approx([2, 2 * (1 - 2 / 3)])


def test_columns_that_are_set_aside_can_be_asked_for():
    table = demo_table(100).assign(row=range(100), sparse=[1.5, 2.5] + [None] * 98, cluster=[0, 1] * 50, outlier=0.5)
    aside = {"customer_id": "identifier", "joined": "date", "row": "identifier", "sparse": "mostly gaps"}
    assert TablePreparer().fit(table).set_aside_ == aside | dict.fromkeys(["cluster", "outlier"], "an earlier result")
    chosen = TablePreparer(columns=["JOINED, row", "sparse", 0], roles={"customer_id": "number"}).fit(table)
    assert chosen.get_feature_names_out().tolist() == ["customer_id", "joined", "row", "sparse"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["incme"]}, "no column 'incme'; did you mean 'income'"),
        ({"columns": ["customer_id"]}, r"no column to cluster on.*customer_id \(identifier\)"),
        ({"roles": {"age": "colour"}}, "not a role"),
        ({"roles": {"region": "yes/no"}}, "more than two values"),
        ({"roles": {"region": "date"}}, "does not hold dates"),
        ({"roles": {"region": "number"}}, "does not hold numbers"),
        ({"roles": {"region": "ordinal"}}, "order of the values of 'region' is not known"),
        ({"roles": {"channel": ["app", "web"]}}, "lacks shop"),
        ({"weights": {"age": -1}}, "weight of column 'age'"),
        ({"scale": "log"}, "scale must be one of"),
    ],
)
def test_a_wrong_choice_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        TablePreparer(**options).fit(demo_table(100))


def test_fitting_and_transforming_at_once_gives_the_same_matrix():
    table = demo_table(300)
    np.testing.assert_array_equal(TablePreparer().fit_transform(table), TablePreparer().fit(table).transform(table))
