import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import agrupa
from agrupa.analysis.demo import demo_table
from agrupa.analysis.methods import METHODS
from agrupa.matrix.sampling import stratified_sample

SIZES = [150, 100, 50]
TRUTH = np.repeat([0, 1, 2], SIZES)


@pytest.fixture
def blobs():
    rng = np.random.default_rng(0)
    points = np.array([[20, 20, 20], [40, 20, 40], [20, 40, 40]])[TRUTH] + rng.normal(size=(300, 3))
    return pd.DataFrame(points, columns=["x", "y", "z"])


def shuffled(table):
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: rng.permutation(column.to_numpy()) for name, column in table.items()})


def test_every_kind_of_input_gives_the_same_groups(blobs, tmp_path):
    blobs.to_csv(tmp_path / "t.csv.gz", sep=";", decimal=",")
    blobs.to_parquet(tmp_path / "t.parquet")
    for data in (blobs, blobs.to_numpy(), pl.from_pandas(blobs), tmp_path / "t.csv.gz", str(tmp_path / "t.parquet")):
        result = agrupa.cluster(data)
        assert (result.verdict, result.sizes) == ("distinct", SIZES)
        assert (result.labels == TRUTH).all()


def test_the_table_keeps_its_index_and_an_earlier_cluster_column(blobs):
    table = blobs.assign(cluster=np.arange(300) % 2).set_axis(np.arange(300)[::-1] // 2)
    before = table.copy()
    result = agrupa.cluster(table)
    assert list(result.table) == ["x", "y", "z", "cluster", "cluster_2", "confidence_2", "outlier_2"]
    pd.testing.assert_frame_equal(result.table.iloc[:, :4], before)
    pd.testing.assert_frame_equal(table, before)
    assert result.table["cluster_2"].tolist() == TRUTH.tolist()
    assert result.model.columns == ["x", "y", "z"]


def test_totals_and_empty_rows_keep_their_place_without_a_group(blobs):
    table = blobs.assign(name=[f"shop {i}" for i in range(300)])
    table.loc[7, ["x", "y", "z"]] = np.nan
    table.loc[300] = [*table[["x", "y", "z"]].sum(), "Total"]
    result = agrupa.cluster(table)
    assert np.flatnonzero(result.labels < 0).tolist() == [7, 300]
    assert result.sizes == [149, 100, 50]
    assert np.isnan(result.confidence[[7, 300]]).all()
    assert (result.model.predict(table) == result.labels).all()


@pytest.mark.parametrize("gap", [np.nan, -200])
def test_gaps_make_no_group(gap):
    rng = np.random.default_rng(0)
    X = rng.normal(50, 5, (1500, 5))
    X[:300, 1:] = X[300:700, 0] = gap
    result = agrupa.cluster(X)
    assert (result.verdict, result.sizes) == ("none", [1500])


def test_categories_and_flags_alone_make_no_group():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1000, 2)), columns=["x", "y"])
    table["sex"], table["town"] = rng.choice(["m", "f"], 1000), rng.choice(list("abcde"), 1000)
    assert agrupa.cluster(table.assign(member=rng.random(1000) < 0.3)).verdict == "none"


def test_descriptions_are_in_the_units_of_the_table(blobs):
    table = blobs.round().assign(plan=np.where(TRUTH == 2, "Gold ", "Basic"))
    described = agrupa.cluster(table).describe()
    assert described["size"].tolist() == SIZES
    assert described["share"].sum() == pytest.approx(1)
    assert described["description"][1].startswith("high x (40 vs 20)")
    assert "plan is Gold (100% vs 0%)" in described["description"][2]


def test_a_sample_for_describing_keeps_small_groups_and_their_weight():
    labels = np.repeat([-1, 0, 1], [10, 100_000, 20])
    rows, weights = stratified_sample(labels, 1000)
    assert np.bincount(labels[rows]).tolist() == [999, 20]
    assert np.bincount(labels[rows], weights) == pytest.approx([100_000, 20])


@pytest.mark.parametrize("method", METHODS)
def test_every_method_labels_saves_and_predicts(blobs, method, tmp_path):
    result = agrupa.cluster(blobs, method=method)
    assert adjusted_rand_score(TRUTH, result.labels) > 0.6
    assert result.sizes == sorted(result.sizes, reverse=True)
    result.save(tmp_path / "model")
    pd.testing.assert_frame_equal(agrupa.load(tmp_path / "model").label(blobs), result.table)


def test_fuzzy_c_means_writes_its_memberships(blobs):
    table = agrupa.cluster(blobs, 3, method="FCM").table
    memberships = table[["membership_0", "membership_1", "membership_2"]].to_numpy()
    np.testing.assert_allclose(memberships.sum(axis=1), 1, atol=1e-5)
    assert (memberships.argmax(axis=1) == TRUTH).all()
    assert (memberships.max(axis=1) == table["confidence"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "no method 'magic'"),
        ({"n_clusters": 0}, "whole number from 1"),
        ({"n_clusters": 301}, "Cannot make 301 groups"),
        ({"n_clusters": 2, "method": "soinn"}, "finds the number of groups itself"),
        ({"min_size": 5, "method": "kmeans"}, "Only the method auto"),
    ],
)
def test_a_wrong_option_is_named(blobs, options, message):
    with pytest.raises(ValueError, match=message):
        agrupa.cluster(blobs, **options)


def test_the_demo_has_four_kinds_of_customer():
    result = agrupa.cluster(demo_table())
    assert (result.verdict, result.n_clusters) == ("distinct", 4)


def test_public_tables_with_known_groups(public_data):
    tables = public_data / "tables"
    assert agrupa.cluster(tables / "faithful.csv").n_clusters == 2
    penguins = agrupa.cluster(tables / "penguins_raw.csv", ignore=["Species"])
    assert adjusted_rand_score(penguins.table["Species"], penguins.labels) >= 0.6
    assert np.count_nonzero(agrupa.cluster(tables / "btw17_strukturdaten.csv").labels < 0) == 17


def test_mall_customers_split_by_income_and_spending_not_by_sex(public_data):
    path = public_data / "tables" / "Mall_Customers.csv"
    assert agrupa.cluster(path, columns=["Annual Income (k$)", "Spending Score (1-100)"]).n_clusters == 5
    whole = agrupa.cluster(path)
    assert whole.n_clusters > 2
    assert adjusted_rand_score(whole.table["Genre"], whole.labels) < 0.1


@pytest.mark.parametrize(
    "name", ["Wholesale customers data.csv", "marketing_campaign.csv", "EastWestAirlinesCluster.xlsx"]
)
def test_public_customer_tables_give_usable_segments(public_data, name):
    shares = agrupa.cluster(public_data / "tables" / name).describe()["share"]
    assert 2 <= len(shares) <= 8
    assert shares.between(0.01, 0.9).all()


def test_a_public_table_with_each_column_shuffled_has_no_groups(public_data):
    table = agrupa.read_table(public_data / "tables" / "marketing_campaign.csv")
    assert agrupa.cluster(shuffled(table)).verdict == "none"


def test_refits_hold_a_rare_group_so_that_it_is_not_doubted(tmp_path):
    X = np.random.default_rng(0).normal(size=(60_000, 3))
    X[:20_000, 0] += 9
    X[-40:] += 25
    result = agrupa.cluster(X, scale="none")
    assert result.sizes == [39_960, 20_000, 40]
    assert result.stability.counts == [3] * 6
    result.to_html(tmp_path / "report.html")
    assert "&lt;0.1%" in (tmp_path / "report.html").read_text("utf-8")
