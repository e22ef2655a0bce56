import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from pyarrow import parquet
from typer.testing import CliRunner

from agrupa.cli import app
from agrupa.io import writing

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits on the size of files")


@pytest.fixture
def earlier(customers):
    """The files of an earlier run, which a failed one must leave as they are."""
    customers.assign(comments="x" * 100).to_csv("in.csv", index=False)
    customers.to_parquet("in.parquet", compression="none")
    Path("out").mkdir()
    for name in ("labelled.csv", "labelled.parquet", "model.agrupa"):
        Path("out", name).write_text("earlier")
    yield
    assert [path.read_text() for path in Path("out").iterdir()] == ["earlier"] * 3


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.usefixtures("earlier")
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (b"1," * 20 + b"1\n", "in.csv: Line 6002 has more cells"),
        (b'1,"never closed\n2,3\n', "in.csv: Line 6002 opens a quote"),
        (b"caf\xe9\n", "in.csv: The text is not all in utf-8"),
    ],
)
def test_a_bad_row_near_the_end_is_named(ending, cause):
    with open("in.csv", "ab") as file:
        file.write(ending)
    done = run("cluster", "in.csv", "--stream", "--out", "out", "--encoding", "utf-8")
    assert done.exit_code == 2
    assert cause in done.stderr


@pytest.mark.usefixtures("earlier")
def test_a_damaged_page_near_the_end_is_named(customers):
    customers.to_parquet("in.parquet", row_group_size=1_000)
    with open("in.parquet", "r+b") as file:
        file.seek(parquet.read_metadata("in.parquet").row_group(5).column(1).data_page_offset)
        file.write(b"\xff" * 64)
    done = run("cluster", "in.parquet", "--stream", "--out", "out")
    assert (done.exit_code, done.stderr.splitlines()[-1]) == (
        2,
        "Error: in.parquet: The Parquet file is damaged or cut short.",
    )


@posix_only
@pytest.mark.usefixtures("earlier")
@pytest.mark.parametrize(
    ("name", "room", "cause"),
    [("in.csv", 300_000, "labelled.csv: File too large"), ("in.parquet", 50_000, "set TMPDIR")],
)
def test_running_out_of_room_is_named(name, room, cause):
    import resource

    assert run("cluster", name, "--stream", "--no-report", "--out", "warm").exit_code == 0  # kernels are cached too
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        done = run("cluster", name, "--stream", "--no-report", "--out", "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert done.exit_code == 2
    assert cause in done.stderr


@posix_only
@pytest.mark.usefixtures("earlier")
@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_while_writing_leaves_nothing(sent, monkeypatch):
    def interrupted(path, pieces):
        def signalled():
            for number, piece in enumerate(pieces):
                if number == 5:
                    assert path.stat().st_size
                    signal.raise_signal(signal.Signals[sent])
                yield piece

        write(path, signalled())

    write = writing._write_bytes
    monkeypatch.setattr(writing, "_write_bytes", interrupted)
    # A background job inherits "ignore".
    usual = {signal.SIGINT: signal.default_int_handler, signal.SIGHUP: signal.SIG_DFL}
    before = {number: signal.signal(number, handler) for number, handler in usual.items()}
    try:
        done = run("cluster", "in.csv", "--stream", "--out", "out")
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    assert done.exit_code == 130
    assert "Interrupted" in done.stderr


def test_a_rerun_on_a_folder_neither_reads_nor_replaces_the_wrong_files(customers, monkeypatch):
    Path("all").mkdir()
    customers.to_parquet("all/a.parquet")
    monkeypatch.chdir("all")
    for _ in range(2):
        assert json.loads(run("cluster", ".", "--stream", "--no-report", "--json").stdout)["rows"] == 6_000
    assert [path.name for path in Path().iterdir()] == ["a.parquet"]
    assert "part of the input's folder" in run("cluster", ".", "--out", "results").stderr
    again = run("predict", "../all-agrupa", "../all-agrupa/labelled.parquet", "--stream", "--out", "../all-agrupa")
    assert "would overwrite the input" in again.stderr


def test_everything_else_works_without_dask(customers):
    customers.to_csv("in.csv", index=False)
    script = """if True:
        import sys
        sys.modules.update(dask=None, distributed=None)  # importing either now fails
        from agrupa.cli import app
        app(["cluster", "in.csv", "--stream", "--no-report"], standalone_mode=False)
        app(["predict", "in-agrupa", "in.csv", "--scheduler", "tcp://127.0.0.1:1"])
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "4 distinct groups in in.csv (6,000 rows)" in done.stdout
    assert done.returncode == 2
    assert "pip install 'agrupa[dask]'" in done.stderr
