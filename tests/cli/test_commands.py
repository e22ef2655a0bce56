import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from agrupa import read_table
from agrupa.analysis.demo import demo_table
from agrupa.cli import app


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo_table(300).to_csv("shop.csv", index=False)


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def run_apart(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


def test_help_loads_no_heavy_library():
    done = run_apart("-X", "importtime", "-m", "agrupa", "cluster", "--help")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--ignore" in done.stdout
    assert "typer" in loaded
    assert not loaded & {"sklearn", "numba", "pandas", "numpy", "matplotlib"}


def test_demo_prints_a_summary_and_writes_its_files():
    printed = run("demo").stdout
    assert "synthetic" in printed
    assert "4 distinct groups" in printed
    names = {path.name for path in Path("demo-agrupa").iterdir()}
    assert names == {"synthetic-customers.csv", "labelled.csv", "report.html", "model.agrupa"}
    Path("demo-agrupa/synthetic-customers.csv").write_text("my edits")
    assert run("demo").exit_code == 2


def test_json_agrees_with_the_labelled_file_whose_lines_start_as_the_inputs_do():
    facts = json.loads(
        run("cluster", "shop.csv", "--json", "--no-report", "-k", "3", "--ignore", "region,channel").stdout
    )
    assert (facts["rows"], facts["n_clusters"], facts["set_aside"]["channel"]) == (300, 3, "ignored")
    assert facts["sizes"] == np.bincount(pd.read_csv("shop-agrupa/labelled.csv")["cluster"]).tolist()
    assert {path.name for path in Path("shop-agrupa").iterdir()} == {"labelled.csv", "model.agrupa"}
    labelled = Path("shop-agrupa/labelled.csv").read_text().splitlines()
    assert [line.rsplit(",", 3)[0] for line in labelled] == Path("shop.csv").read_text().splitlines()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_predicting_the_training_file_gives_the_same_file(suffix):
    demo_table(300).to_excel("shop.xlsx", index=False)
    demo_table(300).to_parquet("shop.parquet")
    run(
        "cluster", f"shop.{suffix}", "--role", "joined=date", "--weight", "joined=0.1", "--columns", "age,income,joined"
    )
    assert run("predict", "shop-agrupa/model.agrupa", f"shop.{suffix}", "--out", "again").exit_code == 0
    pd.testing.assert_frame_equal(read_table(f"again/labelled.{suffix}"), read_table(f"shop-agrupa/labelled.{suffix}"))


def test_a_rerun_replaces_only_its_own_files_and_never_its_input():
    run("cluster", "shop.csv")
    Path("shop-agrupa/mine.txt").write_text("keep")
    assert run("cluster", "shop.csv").exit_code == 0
    before = {path: path.read_bytes() for path in Path("shop-agrupa").iterdir()}
    Path("link.csv").symlink_to("shop-agrupa/labelled.csv")
    for command in (["cluster"], ["predict", "shop-agrupa"]):
        refused = run(*command, "link.csv", "--out", "shop-agrupa")
        assert (refused.exit_code, "would overwrite the input" in refused.stderr) == (2, True)
    assert {path: path.read_bytes() for path in Path("shop-agrupa").iterdir()} == before
    assert len(before) == 4


def test_long_work_logs_its_stages_on_standard_error(monkeypatch):
    monkeypatch.setattr("agrupa.cli.terminal._QUIET_SECONDS", 0)
    done = run("cluster", "shop.csv", "--json")
    assert done.stderr.endswith("Writing the results...\n")
    assert json.loads(done.stdout)["rows"] == 300


def test_standard_input():
    done = run_apart("-m", "agrupa", "cluster", "-", "--json", input=Path("shop.csv").read_text())
    assert json.loads(done.stdout)["rows"] == len(pd.read_csv("stdin-agrupa/labelled.csv")) == 300


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cluster", "absent.csv"], "absent.csv: No such file"),
        (["cluster", "empty.csv"], "empty.csv: The file is empty"),
        (["cluster", "ids.csv"], "no column to cluster on in ids.csv: id (identifier), kind (constant)"),
        (["cluster", "two.csv"], "only 2 usable rows"),
        (["cluster", "shop.csv", "--ignore", "agee"], "did you mean 'age'"),
        (["cluster", "shop.csv", "--role", "age"], "--role takes a column"),
        (["cluster", "shop.csv", "--weight", "age=much"], "must be a number"),
        (["cluster", "shop.csv", "--out", "ids.csv"], "--out takes a folder"),
        (["predict", "shop.csv", "shop.csv"], "not an agrupa model"),
    ],
)
def test_a_mistake_exits_with_2_and_one_line(arguments, message, monkeypatch):
    monkeypatch.setattr("agrupa.cli.terminal._QUIET_SECONDS", 600)
    inputs = {"empty.csv": "", "ids.csv": "id,kind\n1,a\n2,a\n3,a\n", "two.csv": "x\n1.5\n2.5\n"}
    for name, content in inputs.items():
        Path(name).write_text(content)
    done = run(*arguments)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert not list(Path().glob("*-agrupa"))


def test_names_from_the_file_cannot_drive_the_terminal():
    demo_table(300).rename(columns={"age": "[bold]age:smile:", "income": "\x1b[2Jincome"}).to_csv("odd.csv")
    printed = run("cluster", "odd.csv").stdout
    assert "[bold]age:smile:" in printed
    assert "\\x1b[2Jincome" in printed
    assert "\x1b" not in printed
