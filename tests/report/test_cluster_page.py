import base64
import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import agrupa
from agrupa.plots import plot_groups, plot_profile


def page_of(result, tmp_path):
    result.to_html(tmp_path / "report.html")
    return (tmp_path / "report.html").read_text("utf-8")


def two_groups(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns)) + 12 * (np.arange(rows) % 4 == 0)[:, None]


def test_the_page_tells_the_result_and_shows_names_as_typed(tmp_path):
    names = ["<script>alert(1)</script>", r"$\frac$ 売上"]
    page = page_of(agrupa.cluster(pd.DataFrame(two_groups(200, 2), columns=names)), tmp_path)
    assert "<h1>2 distinct groups</h1>" in page
    assert re.findall(r"([\d.]+)%\n<div class=\"bar", page) == ["75.0", "25.0"]
    assert "high &lt;script&gt;" in page
    assert "<script" not in page
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(link.startswith("data:") for link in links)
    for plot in links[1:3]:
        assert set(names) <= set(ElementTree.fromstring(base64.b64decode(plot.split(",")[1])).itertext())


@pytest.mark.parametrize("shape", [(100_000, 3), (30, 520), (100, 1)])
def test_the_page_stays_small_whatever_the_table(tmp_path, shape):
    assert len(page_of(agrupa.cluster(two_groups(*shape)), tmp_path)) < 1_000_000


def test_a_table_without_groups_is_told_how_to_cut_it_anyway(tmp_path):
    page = page_of(agrupa.cluster(np.random.default_rng(0).random((500, 3))), tmp_path)
    assert "<h1>No groups</h1>" in page
    (k,) = re.findall(r"the best cut has (\d+) ", page)
    assert f"agrupa.cluster(table, n_clusters={k})" in page
    assert "It is only a cut" in page


def test_the_page_answers_its_questions_in_order_and_shows_a_map_only_if_one_was_used(tmp_path):
    mapped, plain = (page_of(agrupa.cluster(two_groups(200, 3), 2, method=m), tmp_path) for m in ("somk", "kmeans"))
    assert [title.split()[1] for title in re.findall("<h2>(.*)</h2>", plain)] == ["I", "is", "does", "else", "was"]
    assert ("U-matrix" in mapped, "U-matrix" in plain) == (True, False)


def test_the_page_holds_three_rows_of_each_group_and_no_identifier(tmp_path):
    table = pd.DataFrame(two_groups(200, 2) + 100, columns=["x", "y"]).map("{:.6f}".format)
    table["customer_id"] = [f"person{row:03}" for row in range(200)]
    table.to_csv(tmp_path / "people.csv", index=False)
    page = page_of(agrupa.cluster(tmp_path / "people.csv"), tmp_path)
    shown = [row + 1 for row, cell in enumerate(table["x"]) if cell in page]
    assert shown == sorted(map(int, re.findall(r'<th class="number">(\d+)<', page)))
    assert len(shown) == 6
    assert "person" not in page
    assert str(tmp_path) not in page


@pytest.mark.parametrize(("rows", "k"), [(3, None), (4, 4), (12, 9), (200, 1), (400, 70)])
def test_any_number_of_groups_gets_a_page(tmp_path, rows, k):
    result = agrupa.cluster(two_groups(rows, 2), k)
    page = page_of(result, tmp_path)
    assert page.count('class="card"') == (min(result.n_clusters, 60) if result.n_clusters > 1 else 0)
    assert not re.search(r"\bnan\b", re.sub('src="[^"]*"', "", page))


def test_a_notebook_shows_the_descriptions_as_text():
    result = agrupa.cluster(pd.DataFrame(two_groups(200, 1), columns=["<b>$x^2$"]))
    shown = result._repr_html_()
    assert all(html.escape(text) in shown for text in result.describe()["description"])
    assert "<b>high &lt;b&gt;$x^2$</b>" in shown


def test_the_plots_draw_on_a_given_axis_in_the_colours_of_the_page(tmp_path):
    result = agrupa.cluster(two_groups(200, 2))
    left, right = Figure().subplots(1, 2)
    assert (plot_groups(result.view, ax=left), plot_profile(result.profile, ax=right)) == (left, right)
    colours = [to_hex(colour) for colour in left.collections[0].get_facecolors()[[1, 0]]]
    assert re.findall(r"border-left-color: (#\w+)", page_of(result, tmp_path)) == colours
    assert np.asarray(right.collections[0].get_array()) == pytest.approx(np.array([[-1, 1], [-1, 1]]))
