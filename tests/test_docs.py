import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agrupa.cli import app

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if "```python" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    from matplotlib import pyplot

    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(EXAMPLE.findall(page.read_text("utf-8"))), page.name, "exec"), {})
    pyplot.close("all")


def test_the_commands_in_the_pages_exist_with_their_options():
    text = "\n".join(page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    calls = re.findall(r"(?:^|`)agrupa (cluster|predict|choose-k|compare|reproduce|demo)\b([^`\n]*)", text, re.M)
    assert len(calls) > 20
    for command, rest in calls:
        known = re.findall(r"--?[a-z-]+", CliRunner().invoke(app, [command, "--help"]).stdout)
        assert set(re.findall(r"(?<= )--?[a-z-]+", rest)) <= set(known), f"agrupa {command}{rest}"
