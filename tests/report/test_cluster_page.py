import base64
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import agrupa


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
    assert set(names) <= set(ElementTree.fromstring(base64.b64decode(links[-1].split(",")[1])).itertext())


@pytest.mark.parametrize("shape", [(100_000, 3), (60, 700), (100, 1)])
def test_the_page_stays_small_whatever_the_table(tmp_path, shape):
    assert len(page_of(agrupa.cluster(two_groups(*shape)), tmp_path)) < 1_000_000


def test_a_table_without_groups_is_told_how_to_cut_it_anyway(tmp_path):
    page = page_of(agrupa.cluster(np.random.default_rng(0).random((500, 3))), tmp_path)
    assert "<h1>No groups</h1>" in page
    assert "-k 3" in page
