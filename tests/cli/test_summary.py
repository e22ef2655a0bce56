import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from agrupa.analysis.demo import demo_table
from agrupa.cli import app


@pytest.fixture(autouse=True)
def customers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo_table(300).to_csv("t.csv", index=False)


def run(*words):
    return CliRunner().invoke(app, ["cluster", *words])


def test_stability_comes_with_the_report_and_an_old_report_is_pointed_out():
    assert "The search was repeated 6 times" in run("t.csv").stdout
    again = run("t.csv", "-k", "2", "--no-report")
    assert "repeated" not in again.stdout
    assert "report.html in t-agrupa is from an earlier run" in again.stderr


def test_a_table_without_a_usable_column_says_why():
    assert "customer_id (identifier). If a guess is wrong" in run("t.csv", "--columns", "customer_id").stderr
    demo_table(1).to_csv("one.csv", index=False)
    assert "only 1 row" in run("one.csv").stderr


def test_a_place_that_cannot_be_written_is_refused_before_the_table_is_read():
    Path("empty.csv").touch()
    assert "Cannot write" in run("empty.csv", "--out", "t.csv/inside").stderr


def test_no_groups_comes_with_the_best_cut_and_a_command_that_makes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(np.random.default_rng(0).random((400, 2)), columns=["x", "y"]).to_csv("even.csv", index=False)
    summary = CliRunner().invoke(app, ["cluster", "even.csv"]).stdout
    k = re.search(r"best cut has (\d) .*keep their segment.*only a cut", summary)[1]
    for text in (summary, (tmp_path / "even-agrupa" / "report.html").read_text("utf-8")):
        assert f"agrupa cluster even.csv -k {k}" in text


def test_a_range_and_a_share_are_taken_and_repeated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo_table(400).to_csv("t.csv", index=False)
    summary = CliRunner().invoke(app, ["cluster", "t.csv", "-k", "3-6", "--min-size", "5%"]).stdout
    assert summary.startswith("4 distinct groups")
    assert "t.csv -k 3-6 --min-size 0.05" in (tmp_path / "t-agrupa" / "report.html").read_text("utf-8")
