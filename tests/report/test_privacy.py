import base64
import re
import zipfile

import matplotlib
import numpy as np
import pandas as pd

import agrupa

GROUP = np.repeat([0, 1, 2], [150, 120, 5])
rng = np.random.default_rng(0)
POINTS = pd.DataFrame(rng.normal(size=(len(GROUP), 2)) + 15 * GROUP[:, None], columns=["x", "y"])


def test_no_cell_of_a_column_that_is_not_used_reaches_the_page_or_the_model(tmp_path):
    unused = {
        "wage": [f"{400_000 + 200_000 * group + 13 * row**2}" for row, group in enumerate(GROUP)],
        "illness": np.where(GROUP == 2, "leprosy", "none"),
        "fee": [f"{row + 100},{row + 317}" for row in range(len(GROUP))],
        "person_id": [f"{7_000_000 + 37 * row}" for row in range(len(GROUP))],
    }
    table = POINTS.assign(**unused, likes=np.resize(["yes", "no"], len(GROUP)))
    table.loc[3, ["wage", "person_id", "likes"]] = "in prison", "X-1234-Y", "ask Ann Lee"
    result = agrupa.cluster(table, 3, method="kmeans", ignore=["wage", "illness", "fee"], weights={"likes": 0.01})
    result.to_folder(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    plots = [base64.b64decode(plot).decode() for plot in re.findall(r'svg\+xml;base64,([^"]*)', page)]
    shown = re.sub('src="[^"]*"', "", page) + " ".join(re.findall(">([^<]*)<", "".join(plots)))
    shown += zipfile.ZipFile(tmp_path / "model.agrupa").read("header.json").decode()
    cells = {*table["wage"], *table["fee"], *table["person_id"], "leprosy"}
    assert [cell for cell in cells if re.search(rf"(?<![\d.]){cell}", shown)] == []
    assert "In row 4 of wage" in page
    assert "likes (row 4)" in page
    assert "Ann Lee" not in " ".join(result.notes)
    assert "low wage" in page


def test_the_page_is_the_same_under_any_matplotlib_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = agrupa.cluster(POINTS, 2, method="kmeans")
    result.to_html("plain.html")
    with matplotlib.rc_context({"text.usetex": True, "svg.image_inline": False, "axes.facecolor": "black"}):
        result.to_html("styled.html")
        assert matplotlib.rcParams["text.usetex"]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [(tmp_path / "plain.html").read_bytes()] * 2
