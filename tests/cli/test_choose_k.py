import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from typer.testing import CliRunner

from agrupa.cli import app

QUICK = ("--max-k", "4", "--resamples", "2")


@pytest.fixture(autouse=True)
def three_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = make_blobs(240, centers=[[0, 0], [12, 0], [6, 10]], random_state=0)[0]
    pd.DataFrame(X, columns=["<b>x</b>", "[red]y"]).assign(same=1).to_csv("three.csv", index=False)


def run(*arguments):
    return CliRunner().invoke(app, ["choose-k", *arguments])


def test_it_prints_the_table_and_writes_a_page_in_which_names_stay_text(tmp_path):
    done = run("three.csv", *QUICK)
    assert ["Picked", "0%", "100%", "0%"] in [line.split() for line in done.stdout.splitlines()]
    assert "Recommended: k = 3 (2 of 2 resamples agree)." in done.stdout
    assert "[red]y" in done.stdout
    assert "Set aside: same" in done.stdout
    page = (tmp_path / "three-agrupa" / "choose-k.html").read_text("utf-8")
    assert "3 groups fit best" in page
    assert "agrupa cluster three.csv -k 3" in page
    assert page.count('<img src="data:image/svg+xml') == 3
    assert "&lt;b&gt;x" in page
    assert "<b>x" not in page


def test_json_follows_the_column_options(tmp_path):
    facts = json.loads(run("three.csv", *QUICK, "--ignore", "<b>x</b>", "--json", "--out", "here").stdout)
    assert (facts["rows"], facts["best_k"], facts["stability"], facts["at_edge"]) == (240, 2, 1, False)
    assert [row["k"] for row in facts["table"]] == [2, 3, 4]
    assert [tmp_path / name for name in facts["files"]] == list((tmp_path / "here").iterdir())


def test_too_few_rows_for_any_k_still_get_an_answer():
    np.savetxt("few.csv", [[0.5, 3], [1.5, 1], [7.5, 9]], delimiter=",", header="a,b", comments="")
    facts = json.loads(run("few.csv", "--json").stdout)
    assert (facts["best_k"], facts["table"], facts["skipped"]) == (1, [], list(range(2, 10)))


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["absent.csv"], "absent.csv"), (["three.csv", "--min-k", "12"], "above --max-k")]
)
def test_a_mistake_exits_with_two_and_its_cause(arguments, cause):
    done = run(*arguments)
    assert done.exit_code == 2
    assert cause in done.stderr


def test_the_page_never_replaces_the_input(tmp_path):
    table = (tmp_path / "three.csv").read_bytes()
    (tmp_path / "choose-k.html").hardlink_to("three.csv")
    assert "overwrite the input" in run("three.csv", *QUICK, "--out", ".").stderr
    assert (tmp_path / "choose-k.html").read_bytes() == table
