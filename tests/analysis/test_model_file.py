"""Run this file as a script to make the saved model of the current format."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import agrupa
from agrupa.analysis.demo import demo_table
from agrupa.analysis.model_file import FORMAT_VERSION

SAVED = Path(__file__).with_name(f"format-{FORMAT_VERSION}.agrupa")
# One of each kind of customer in the demo table, commonest first.
CUSTOMERS = pd.DataFrame(
    {
        "age": [41, 24, 68, 52],
        "income": [58_000, 24_000, 33_000, 135_000],
        "orders_per_year": [26, 12, 5, 7],
        "average_basket": [85, 22, 45, 310],
        "channel": ["web", "app", "shop", "web"],
        "region": "north",
        "newsletter": ["yes", "no", "no", "yes"],
    }
)


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def model(request):
    return agrupa.load(SAVED.with_name(f"format-{request.param}.agrupa"))


def with_member(name, change, path):
    with zipfile.ZipFile(SAVED) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return path


def as_npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def test_a_model_saved_earlier_still_labels_rows(model):
    table = model.label(CUSTOMERS)
    assert table["cluster"].tolist() == [0, 1, 2, 3]
    assert not table["outlier"].any()


def test_columns_are_matched_by_name_however_they_are_spelled(model, tmp_path):
    other = CUSTOMERS.assign(extra=1, newsletter=[1, 0, 0, 1], channel=CUSTOMERS["channel"].str.upper())
    other.iloc[:, ::-1].rename(columns=str.title).to_csv(tmp_path / "new.csv", sep=";", index=False)
    labelled = model.label(tmp_path / "new.csv")
    assert labelled["confidence"].tolist() == model.label(CUSTOMERS)["confidence"].tolist()
    assert labelled.shape == (4, 11)


def test_new_values_and_gaps_are_accepted_and_strange_rows_flagged(model):
    assert model.predict(CUSTOMERS.assign(channel="telephone", income=None)).tolist() == [0, 1, 2, 3]
    assert model.label(CUSTOMERS.assign(age=400))["outlier"].all()


def test_a_row_gets_the_same_label_alone_as_among_others(model):
    table = demo_table(200, random_state=5)
    gappy = np.flatnonzero(table["income"].isna())
    assert [model.predict(table.iloc[[row]])[0] for row in gappy] == model.predict(table)[gappy].tolist() != []


def test_a_missing_column_is_named(model):
    with pytest.raises(ValueError, match="lacks: 'age', 'region'"):
        model.predict(CUSTOMERS.drop(columns=["age", "region"]))


def test_the_model_remembers_how_its_table_was_read(tmp_path):
    rows = "".join(f"{day}/01/2024;{day},5;{-200 if day % 9 == 0 else day % 4 + 0.5}\n" for day in range(1, 29))
    (tmp_path / "old.csv").write_text("day;cost;level\n" + rows.replace(".", ","))
    (tmp_path / "new.csv").write_text("day;cost;level\n02/01/2024;1.234;-200\n")
    agrupa.cluster(tmp_path / "old.csv", roles={"day": "date"}).save(tmp_path / "model")
    row = agrupa.load(tmp_path / "model").label(tmp_path / "new.csv").iloc[0]
    assert (row["day"], row["cost"], np.isnan(row["level"])) == (pd.Timestamp("2024-01-02"), 1234, True)


def test_a_model_of_format_1_gives_the_labels_that_it_gave_even_after_saving(tmp_path):
    table = demo_table(60, random_state=7)
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.55)
    (model := agrupa.load(SAVED.with_name("format-1.agrupa"))).save(tmp_path / "again")
    for each in (model, agrupa.load(tmp_path / "again")):
        assert "".join(map(str, each.predict(table))) == "13200202210001113213001001131-1101020002023121201120100002031"


@pytest.mark.parametrize("method", ["auto", "soinn", "asca", "somk", "kmeans"])
def test_a_model_holds_no_row(method, tmp_path):
    rng = np.random.default_rng(0)
    X = np.r_[rng.normal(7 * np.eye(3)[np.arange(150) % 3]), [[40, 40, 40]]]
    agrupa.cluster(X, None if method in ("soinn", "asca") else 4, method=method, scale="none").save(tmp_path / "m")
    with np.load(tmp_path / "m") as saved:
        stored = np.concatenate([own for own in saved.values() if np.shape(own)[1:] == (3,)])
    assert np.abs(stored[:, None] - X).max(axis=2).min() > 1e-3


def test_saving_again_gives_the_same_arrays(tmp_path):
    agrupa.load(SAVED).save(tmp_path / "again")
    with np.load(SAVED) as old, np.load(tmp_path / "again") as new:
        assert all(np.array_equal(old[name], new[name], equal_nan=True) for name in old if name != "header.json")


def test_a_value_behind_a_guarding_apostrophe_is_still_known_to_format_1(tmp_path):
    with zipfile.ZipFile(SAVED.with_name("format-1.agrupa")) as old, zipfile.ZipFile(tmp_path / "m", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"shop"', b'"\'+shop"'))
    rows = pd.DataFrame(dict.fromkeys(CUSTOMERS, np.nan) | {"channel": ["'+shop"]})
    expected = agrupa.load(SAVED.with_name("format-1.agrupa")).predict(rows.assign(channel="shop"))
    assert agrupa.load(tmp_path / "m").predict(rows).tolist() == expected.tolist() != [-1]


def test_a_newer_format_is_refused(tmp_path):
    newer = with_member("header.json", lambda _: json.dumps({"format_version": FORMAT_VERSION + 1}), tmp_path / "m")
    with pytest.raises(ValueError, match="upgrade agrupa"):
        agrupa.load(newer)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("header.json", lambda text: text[:-20]),
        ("header.json", lambda text: text.replace(b'"weight": 1.0', b'"weight": NaN')),
        ("header.json", lambda text: text.replace(b'"kind": "number"', b'"kind": "text"')),
        ("cells/means.npy", lambda _: as_npy(np.zeros((3, 2)))),
        ("scales.npy", lambda _: as_npy(np.array([{}]))),
        ("encoding/sources.npy", lambda own: as_npy(np.load(io.BytesIO(own)) + 1)),
        ("prototypes/labels.npy", lambda _: as_npy(np.array([9]))),
    ],
)
def test_parts_that_make_no_sense_are_refused(name, change, tmp_path):
    with pytest.raises(ValueError, match="not an agrupa model, or it is damaged"):
        agrupa.load(with_member(name, change, tmp_path / "m"))


@given(st.floats(0, 0.999))
def test_a_file_cut_short_is_refused(tmp_path_factory, share):
    path, content = tmp_path_factory.mktemp("cut") / "m", SAVED.read_bytes()
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match="damaged"):
        agrupa.load(path)


def test_a_changed_bit_in_an_array_is_noticed(tmp_path):
    content = bytearray(SAVED.read_bytes())
    content[content.index(b"NUMPY") + 200] ^= 1
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(ValueError, match="damaged"):
        agrupa.load(tmp_path / "m")


def test_a_model_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr("agrupa.analysis.model_file.MAX_MODEL_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "m", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", " " * 1001)
    with pytest.raises(ValueError, match="unpacked size"):
        agrupa.load(tmp_path / "m")


if __name__ == "__main__":
    agrupa.cluster(demo_table(400), n_clusters=4).save(SAVED)
