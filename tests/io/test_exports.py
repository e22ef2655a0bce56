"""Columns as surveys, laboratories and business systems export them."""

import numpy as np
import pandas as pd
import pytest

import agrupa
from agrupa import TablePreparer, read_table
from agrupa.schema.missing_codes import find_codes

N = 300
rng = np.random.default_rng(0)
OTHER = rng.normal(size=N)


def fitted(name, values):
    return TablePreparer().fit(pd.DataFrame({name: values, "other": OTHER}))


def places(preparer, values):
    return preparer.transform(pd.DataFrame({"q": values, "other": 0.5}))[:, 0]


@pytest.mark.parametrize(
    ("values", "added", "codes"),
    [
        (rng.integers(1, 6, N), [98, 99] * 9, {98, 99}),
        (rng.integers(0, 11, N), [77, 88, 99] * 4, {77, 88, 99}),
        (rng.integers(18, 90, N), [998, 999] * 4, {998, 999}),
        (rng.integers(1, 6, N), [8, 9] * 9, {8, 9}),
        (rng.integers(1, 3, N), [9] * 9, {9}),
        (rng.integers(20, 60, N), [-9, -8, -7] * 9, {-9, -8, -7}),
        (rng.integers(1, 6, N), [-1] * 9, {-1}),
        (rng.integers(1, 6, N), [-1, 99] * 9, {-1, 99}),
        (rng.integers(1950, 2004, N), [1900] * 9, {1900}),
        (rng.integers(1900, 2004, N), [1900] * 9, set()),
        (rng.integers(1, 10, N), [], set()),
        (rng.integers(0, 100, N), [], set()),
        (rng.integers(-9, 20, N), [], set()),
        (rng.integers(-2, 9, N), [], set()),
        (rng.choice([1, 3, 9], N), [], set()),
        (rng.choice([9, 19, 29, 99], N), [], set()),
        (rng.integers(0, 5, N), [9], set()),
    ],
)
def test_a_questionnaire_has_several_codes_for_a_gap(values, added, codes):
    assert set(find_codes(np.append(values, added).astype(float))) == codes


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Somewhat satisfied|Very satisfied",
        "Extremely unlikely|Unlikely|Likely|Extremely likely",
        "Not at all important|Slightly important|Moderately important|Very important",
        "Not at all|A little|Moderately|Extremely",
        "Never|Monthly|Weekly|Daily",
        "1 - Poor|2|3|4|5 - Great",
        "0 - Not likely|1|2|3|4|5|6|7|8|9|10 (very likely)",
        "No|Yes",
    ],
)
def test_a_scale_keeps_its_order_beside_other_answers(scale):
    scale = scale.split("|")
    answers = ["How do you rate us?", *rng.choice([*scale, "Don't know"], N - 1)]
    preparer = fitted("q", answers)
    assert preparer.roles_["q"] != "category"
    assert (np.diff(places(preparer, scale)) > 0).all()


def test_empty_cells_among_ticks_say_no(tmp_path):
    frame = pd.DataFrame({"q": rng.choice(["x", ""], N, p=[0.2, 0.8]), "other": OTHER})
    assert places(TablePreparer().fit(frame), ["X", None]).tolist() == [1, 0]
    result = agrupa.cluster(frame, method="kmeans", n_clusters=2)
    result.save(tmp_path / "model")
    assert (agrupa.load(tmp_path / "model").predict(frame) == result.labels).all()


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("customer", rng.integers(1000, 1100, N), "identifier"),
        ("userid", rng.integers(1, 50, N), "identifier"),
        ("Store No", rng.choice([3, 17, 900], N), "identifier"),
        ("Phone 1", rng.choice(rng.integers(10**6, 10**10, 90), N), "identifier"),
        ("a", rng.choice(rng.integers(10**9, 10**10, 40), N), "identifier"),
        ("a", rng.choice([2**60, 2**61 + 1, 2**62 + 5], N), "identifier"),
        ("store", rng.integers(1, 46, N), "identifier"),
        ("dept", rng.choice([10, 20, 900], N), "category"),
        ("a", rng.choice([202211, 202212, 202301, 202302], N), "date"),
        ("a", rng.choice([20221130, 20221201, 20230115, 20230228], N), "date"),
        ("a", rng.choice([195_000, 200_000, 202_500, 205_000], N), "number"),
        ("postcode", rng.integers(10_000, 99_999, N), "category"),
        ("a", rng.choice(["1 - Sales", "2 - Legal", "3 - Support"], N), "category"),
        ("a", rng.choice(["red", "green", "unknown"], N), "category"),
        ("a", rng.choice(["Yes", "No", "Maybe"], N), "category"),
        ("customers", rng.integers(100, 999, N), "number"),
        ("account", rng.integers(0, 50_000, N), "number"),
        ("phone minutes", rng.integers(0, 900, N), "number"),
        ("budget", rng.integers(100, 999, N) * 10**6, "number"),
    ],
)
def test_numbers_that_name_things_are_no_measurements(name, values, role):
    assert fitted(name, values).roles_[name] == role


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_saved_index_of_a_sample_is_no_feature(tmp_path, suffix):
    frame = pd.DataFrame({"a": OTHER, "b": OTHER**2}, index=rng.choice(10**6, N, replace=False))
    getattr(frame, f"to_{suffix}")(tmp_path / "table")
    assert list(TablePreparer().fit(tmp_path / "table").get_feature_names_out()) == ["a", "b"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["<0.5"] * 9 + ["> 20", "10+"], [0.5] * 9 + [20, 10]),
        (["<0,5", "1,5"], [0.5, 1.5]),
        (["$ -", "$5"], [0, 5]),
        (["350K", "$1.2M", "2bn"], [350e3, 1.2e6, 2e9]),
    ],
)
def test_bounds_and_short_forms_are_numbers(cells, values):
    assert read_table({"a": [*cells, *"12345678"]})["a"].tolist() == [*values, *range(1, 9)]


def test_k_is_a_unit_only_if_every_cell_has_it():
    assert read_table({"a": ["300K"] * 20})["a"][0] == 300
    assert read_table({"a": ["300K"] * 20 + ["1M"]})["a"][0] == 300_000


def test_a_share_among_percentages_is_a_percentage():
    assert read_table({"a": ["45%", "0.25", "60%"]})["a"].tolist() == [45, 25, 60]
    assert read_table({"a": ["0.4%", "0.25", "0.6%"]})["a"].tolist() == [0.4, 0.25, 0.6]
    preparer = fitted("q", [f"{x}%" for x in rng.integers(5, 95, N)])
    expected = places(preparer, ["25%", "50%"])
    assert (places(preparer, [0.25, 0.5]) == expected).all()
    assert (places(preparer, [25, 50]) == expected).all()


def test_mixed_currencies_are_not_compared():
    amounts = rng.integers(1, 500, N)
    assert fitted("a", [f"{'$¥'[x % 2]}{x}" for x in amounts]).set_aside_ == {"a": "mixes $, ¥"}
    assert fitted("a", [f"{['€', 'EUR '][x % 2]}{x}" for x in amounts]).set_aside_ == {}


def test_na_is_north_america_only_among_regions():
    frame = read_table({"region": ["NA", "EMEA", "APAC"], "sex": ["NA", "MALE", "FEMALE"]})
    assert frame["region"][0] == "NA"
    assert pd.isna(frame["sex"][0])


def test_words_in_place_of_a_fitted_number_are_refused():
    with pytest.raises(ValueError, match="'q' of the table should hold numbers, but has only cells such as 'high'"):
        places(fitted("q", OTHER), ["high"] * 9)


def test_sparse_columns_are_written(tmp_path):
    frame = pd.DataFrame({"a": OTHER, "b": pd.arrays.SparseArray(np.arange(N) % 2)})
    agrupa.cluster(frame, method="kmeans", n_clusters=2).to_file(tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv")["b"].sum() == N / 2


@pytest.mark.parametrize("text", ['[{"a":1,"b":2},\n{"a":3,"b":4}]', '{"a": 1}\n{"a": 2}', "<html>\n<table>\n<tr>"])
def test_markup_is_refused(tmp_path, text):
    (tmp_path / "table.xls").write_text(text)
    with pytest.raises(ValueError, match="save the table as CSV"):
        read_table(tmp_path / "table.xls")


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1253", ["Αθήνα", "Πάτρα"]),
        ("cp1254", ["İstanbul", "Muğla", "Eskişehir", "Aydın"]),  # noqa: RUF001
        ("cp1255", ["ירושלים", "חיפה"]),
        ("cp1256", ["القاهرة", "الرياض"]),
        ("gb18030", ["北京", "上海", "广州", "深圳"]),
        ("cp949", ["서울", "부산", "대구"]),
    ],
)
def test_code_pages_are_told_from_a_few_repeated_words(tmp_path, encoding, towns):
    (tmp_path / "table.csv").write_text("town,size\n" + "".join(f"{town},5\n" for town in towns * 50), encoding)
    assert read_table(tmp_path / "table.csv")["town"].tolist() == towns * 50


@pytest.mark.parametrize("name", ["Première", "España", "Größe", "Preço (€)"])
def test_too_few_accents_to_tell_the_encoding_still_come_back_as_typed(name, tmp_path):
    (tmp_path / "t.csv").write_text(f"a,{name}\n1.5,2\n3.5,4\n4.5,9\n", "cp1252")
    agrupa.cluster(tmp_path / "t.csv").to_file(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("cp1252").startswith(f"a,{name},cluster")
    assert agrupa.read_table(tmp_path / "t.csv", encoding="cp1252").columns[1] == name
