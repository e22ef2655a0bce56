import socket
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
import sklearn.datasets

import agrupa
from agrupa import datasets
from agrupa.datasets.real import load_available

GLASS_SIZES = [70, 76, 17, 13, 9, 29]


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("lines", [100] * 10),
        *((name, [500, 500]) for name in ("banana", "highleyman", "spherical", "simple")),
        ("a1", [30] * 5),
        ("b1", [40, 200, 40]),
        ("c1", [50] * 4),
        ("c2", [50] * 4),
        ("nine_clusters", [25] * 9),
    ],
)
def test_a_generator_gives_its_classes_and_follows_its_seed(name, sizes):
    make = getattr(agrupa.datasets, f"make_{name}")
    X, y = make(random_state=1)
    assert (X.shape, np.bincount(y).tolist()) == ((sum(sizes), 2), sizes)
    assert np.array_equal(X, make(random_state=1)[0])
    assert not np.array_equal(X, make(random_state=2)[0])


@pytest.mark.parametrize(
    ("make", "means", "deviations"),
    [
        (datasets.make_highleyman, [[1, 1], [2, 0]], [[1, 0.5], [0.1, 2]]),
        (datasets.make_simple, [[0, 0], [2, 0]], [[1, 1], [1, 1]]),
        (lambda n: datasets.make_spherical(n, 3), [[0, 0, 0]] * 2, [[1, 1, 1], [3, 3, 1]]),
    ],
)
def test_the_gaussians_have_their_means_and_deviations(make, means, deviations):
    X, y = make(100_000)
    assert pd.DataFrame(X).groupby(y).mean().to_numpy() == pytest.approx(np.array(means), abs=0.05)
    assert pd.DataFrame(X).groupby(y).std().to_numpy() == pytest.approx(np.array(deviations), rel=0.02)


def test_the_bananas_and_the_lines_lie_where_they_should():
    X, y = datasets.make_banana(100_000)
    # The middle of an arc of 1.25 pi lies 5 sin(0.625 pi) / (0.625 pi) = 2.353 from its centre, here on a diagonal.
    assert X[y == 0].mean(axis=0) == pytest.approx([1.664, -1.664], abs=0.05)
    assert X[y == 1].mean(axis=0) == pytest.approx([-5.414, -2.086], abs=0.05)
    X, y = datasets.make_lines(100_000)
    assert X[y == 8].mean(axis=0) == pytest.approx([12, 4], abs=0.02)
    assert X[y == 5].std(axis=0) == pytest.approx([0.05, (1 / 3 + 0.05**2) ** 0.5], rel=0.03)


def test_the_bundled_sets_need_no_download():
    shapes = [load()[0].shape for load in (datasets.load_iris, datasets.load_wine, datasets.load_wdbc)]
    assert shapes == [(150, 4), (178, 13), (569, 30)]


@pytest.mark.parametrize(
    ("name", "width", "sizes"),
    [
        ("balance", 4, [49, 288, 288]),
        ("cmc", 9, [629, 333, 511]),
        ("dermatology", 33, [112, 61, 72, 49, 52, 20]),
        ("pima", 8, [500, 268]),
        ("glass", 9, GLASS_SIZES),
    ],
)
def test_the_raw_files_load(public_data, name, width, sizes):
    X, y = getattr(datasets, f"load_{name}")(public_data / "uci")
    assert (X.shape, np.bincount(y).tolist()) == ((sum(sizes), width), sizes)


def made_up_glass():
    features = np.random.default_rng(0).random((214, 9)).round(3)
    return pd.DataFrame(features), np.repeat([1, 2, 3, 5, 6, 7], GLASS_SIZES)


def test_glass_is_the_same_from_a_file_and_from_openml(tmp_path, monkeypatch):
    features, codes = made_up_glass()
    features.assign(code=codes).to_csv(tmp_path / "glass.data", header=False)  # the index is the row number
    words = pd.Series(codes).map(dict(zip([1, 2, 3, 5, 6, 7], "abfced", strict=True))).astype("category")
    answers = {41: (features, words.cat.add_categories("unused"))}
    monkeypatch.setattr(sklearn.datasets, "fetch_openml", lambda data_id, **_: answers[data_id])
    for X, y in (datasets.load_glass(), datasets.load_glass(tmp_path)):
        assert np.array_equal(X, features)
        assert np.array_equal(y, np.repeat(range(6), GLASS_SIZES))


def test_openml_categories_become_their_numbers_and_the_age_goes(monkeypatch):
    grades = np.random.default_rng(0).integers(1, 4, (366, 33))
    features = pd.DataFrame(grades).astype(str).astype("category").assign(Age=[np.nan, *range(365)])
    classes = pd.Series(np.repeat(list("123456"), [112, 61, 72, 49, 52, 20]), dtype="category")
    monkeypatch.setattr(sklearn.datasets, "fetch_openml", lambda **_: (features, classes))
    assert np.array_equal(datasets.load_dermatology()[0], grades)
    with pytest.raises(datasets.DataUnavailableError, match=r"something else.*not 768 of 8"):
        datasets.load_pima()


def test_without_a_network_each_set_says_how_to_get_it(monkeypatch):
    asked = {}

    def offline(data_id, **_):
        asked[data_id] = socket.getdefaulttimeout()
        raise URLError("no route")

    monkeypatch.setattr(sklearn.datasets, "fetch_openml", offline)
    found, reasons = load_available(["Balance", "CMC", "Dermatology", "Pima", "Glass"], None)
    assert not found
    assert "put cmc.data" in reasons["CMC"]
    assert "--data-dir" in reasons["CMC"]
    assert sorted(asked) == [11, 23, 35, 37, 41]
    assert all(asked.values())
    assert socket.getdefaulttimeout() is None


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: b"",
        lambda text: text[: len(text) // 2],
        lambda text: b"<html>\n<p>Not, found</p>",
        lambda text: b"\xff\xfe" + text,
        lambda text: text.replace(b"0.637", b"?", 1),
        lambda text: text.replace(b"0.637", b"x", 1),
        lambda text: text.replace(b",7", b",1"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, damage):
    features, codes = made_up_glass()
    (tmp_path / "glass.data").write_bytes(damage(features.assign(code=codes).to_csv(header=False).encode()))
    with pytest.raises(ValueError, match=r"glass\.data is not UCI's raw Glass file"):
        datasets.load_glass(tmp_path)
