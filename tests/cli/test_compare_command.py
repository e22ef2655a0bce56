import json
from pathlib import Path

import pandas as pd
import pytest
from sklearn.cluster import KMeans
from typer.testing import CliRunner

import agrupa
from agrupa.cli import app
from agrupa.experiments import output

FEW = ("--runs", "2", "--folds", "2", "--jobs", "1")
TRUTH = "<b>[red]kind"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = agrupa.datasets.make_c1()
    pd.DataFrame(X, columns=["a", "b"]).assign(**{TRUTH: y - 1}).to_csv("four.csv", index=False)


def run(*arguments):
    return CliRunner().invoke(app, ["compare", *arguments], catch_exceptions=False)


def test_it_prints_the_scores_and_writes_them_though_a_method_fails():
    done = run("four.csv", "--truth", TRUTH, "--methods", "kmeans,DBSCAN(eps=-1)", *FEW)
    assert "KMeans has the highest ARI, 1.000." in done.stdout
    assert "DBSCAN(eps=-1) failed in 4 of 4 fits" in done.stdout
    assert f"4 classes, from {TRUTH}" in done.stdout
    summary = pd.read_csv("four-agrupa/compare.csv", index_col=["method", "measure"])
    assert summary.loc["KMeans", "mean"].tolist()[:6] == [0, 1, 1, 1, 1, 4]
    assert len(pd.read_csv("four-agrupa/compare-tests.csv")) == 7
    page = Path("four-agrupa/compare.html").read_text("utf-8")
    assert "&lt;b&gt;[red]kind" in page
    assert TRUTH not in page


def test_json_without_a_truth_has_internal_indices():
    facts = json.loads(run("four.csv", "--ignore", TRUTH, "--methods", "kmeans", "-k", "4", "--json", *FEW).stdout)
    means = {row["measure"]: row["mean"] for row in facts["summary"]}
    assert (facts["rows"], facts["measure"], facts["best"], facts["tests"]) == (200, "silhouette", ["KMeans"], [])
    assert (means["stability"], means["k"]) == (1, 4)
    assert sorted(map(Path, facts["files"])) == sorted(Path("four-agrupa").iterdir())


def test_titles_stay_text_in_tables_and_plots():
    titles = ["=1+1", r"$\frac$ <i>"]
    agrupa.compare("four.csv", TRUTH, dict.fromkeys(titles, KMeans(4)), runs=1, folds=2).to_folder("out")
    assert pd.read_csv("out/compare-runs.csv")["method"].tolist() == ["'=1+1", titles[1]]
    assert "<i>" not in Path("out/compare.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "absent.csv"),
        (["four.csv", "--truth", "sort"], "no column 'sort'"),
        (["four.csv", "--methods", "best"], "no method 'best'"),
        (["four.csv", "--out", "four.csv/inside"], "Cannot write"),
        (["compare.csv", "--out", "."], "overwrite the input"),
    ],
)
def test_a_mistake_exits_with_two_and_one_line(arguments, cause):
    Path("compare.csv").hardlink_to("four.csv")
    done = run(*arguments)
    assert done.exit_code == 2
    assert cause in done.stderr.splitlines()[-1]


def test_an_interrupt_while_writing_leaves_no_file(monkeypatch):
    def interrupt_at_the_page(content, path):
        path.write_text("half")
        if isinstance(content, str):
            raise KeyboardInterrupt

    monkeypatch.setattr(output, "_write", interrupt_at_the_page)
    assert run("four.csv", "--truth", TRUTH, "--methods", "kmeans", *FEW).exit_code == 130
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["four.csv"]
