import json
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from agrupa.cli import app
from agrupa.experiments import fuzzy_study, two_stage_study
from agrupa.experiments.protocol import Plan
from agrupa.report import fuzzy_page


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("uci").mkdir()


def run(study, *arguments):
    options = ["--quick", "--jobs", "1", "--data-dir", "uci", *arguments]
    return CliRunner().invoke(app, ["reproduce", study, *options], catch_exceptions=False)


def test_two_stage_goes_on_without_the_uci_sets_and_shows_the_published_figures(monkeypatch):
    least = Plan(1, scored=1)
    monkeypatch.setattr(two_stage_study, "QUICK", two_stage_study.Design(Plan(2, scored=1), least, least, (200, 400)))
    printed = run("two-stage").stdout
    assert "2 runs of 10 folds (1 scored) on 5 sets" in printed
    assert "Left out Pima: the data folder has no pima-indians-diabetes.data" in printed
    assert "failed" not in printed

    results = pd.read_csv("two-stage-agrupa/results.csv", index_col=["experiment", "measure", "dataset", "method"])
    entropy, k = (results.xs(("main", measure), level=[0, 1]) for measure in ("entropy", "k"))
    assert entropy["mean"].unstack().notna().to_numpy().sum() == 5 * 13
    assert entropy.loc[("Banana", "SOMAK"), ["published_mean", "published_sd"]].tolist() == [0.3326, 0.0877]
    assert k.loc[[("Lines", "SOMK"), ("Simple", "ASCAK"), ("Simple", "ASCAK (k found)")], "mean"].tolist() == [10, 2, 1]
    page = Path("two-stage-agrupa/report.html").read_text("utf-8")
    assert "{mean:.4f} ({sd:.4f})<div>0.3326 (0.0877)".format(**entropy.loc["Banana", "SOMAK"]) in page
    assert page.count('<div class="card ') == 12


def test_fuzzy_counts_the_picks_of_each_index(monkeypatch):
    monkeypatch.setattr(fuzzy_study, "QUICK_RESAMPLES", 2)
    draw, blank = fuzzy_page._images, dict.fromkeys(["picks", "boxes", "proximity"], "")
    monkeypatch.setattr(fuzzy_page, "_images", lambda study, name: draw(study, name) if name == "Iris" else blank)
    facts = json.loads(run("fuzzy", "--json", "--out", "here").stdout)
    assert facts["datasets"] == ["A1", "B1", "C1", "C2", "Nine clusters", "Iris", "Wine", "Wdbc"]
    assert facts["notes"][0].startswith("Left out Glass")
    assert len(facts["claims"]) == 9

    results = pd.read_csv("here/results.csv", index_col=["dataset", "method", "k"], dtype={"published_pick": str})
    assert results["picked"].dropna().groupby(level=[0, 1]).sum().tolist() == [2] * (8 * 10)
    assert results.loc[("C1", "BR, thesis", 4), ["picked", "published_pick"]].tolist() == [2, "4"]
    assert results.loc[("C1", "AutoCluster", 4), "picked"] == 2
    assert "nearly always 3" in Path("here/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["crisp"], "two-stage and fuzzy"), (["fuzzy", "--data-dir", "absent"], "not a folder"), (["fuzzy"], "raw Glass")],
)
def test_a_mistake_exits_with_two_and_writes_nothing(arguments, cause):
    Path("uci/glass.data").write_text("1,2,3\n")
    done = run(*arguments)
    assert (done.exit_code, [path.name for path in Path().iterdir()]) == (2, ["uci"])
    assert cause in done.stderr
