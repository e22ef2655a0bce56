import os
import re
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from agrupa.analysis.demo import demo_table
from agrupa.cli import app

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


def browse(page):
    """The page as the browser built it, and the lines of its console."""
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += ["--enable-logging=stderr", f"--user-data-dir={page.parent / 'profile'}", "--dump-dom"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    done = subprocess.run([CHROMIUM, *flags, page.as_uri()], capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout, [line for line in done.stderr.splitlines() if ":CONSOLE" in line]


@pytest.mark.parametrize("command", [["cluster", "--method", "somk"], ["choose-k", "--max-k", "3", "--resamples", "2"]])
def test_a_page_raises_no_console_error_and_asks_for_nothing_outside_itself(tmp_path, command):
    table = demo_table(200).rename(columns={"age": "<script>oops()</script>", "income": "<img src=a.png> 収入"})
    table.to_csv(tmp_path / "odd.csv", index=False)
    assert CliRunner().invoke(app, [*command, str(tmp_path / "odd.csv"), "--out", str(tmp_path)]).exit_code == 0
    (page,) = tmp_path.glob("*.html")
    built, console = browse(page)
    assert "&lt;img src=a.png&gt; 収入" in built
    assert console == []
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)"', built)} == {"data:"}

    # The page's policy refuses every request and says so on the console, so silence above means that none was made.
    page.write_text(page.read_text("utf-8").replace("<main>", '<main><img src="beside.png">'), "utf-8")
    assert "Content Security Policy" in "".join(browse(page)[1])
