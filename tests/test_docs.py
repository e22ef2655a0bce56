import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agrupa.analysis.demo import demo_table
from agrupa.cli import app

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
SHELL = re.compile(r"^```sh\n(.*?)^```", re.DOTALL | re.MULTILINE)
SHORTER = {"compare": ["--runs", "2", "--folds", "2"], "reproduce": ["--quick", "--data-dir", "."]}
ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [page for page in ALL_PAGES if "```python" in page.read_text("utf-8")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    from matplotlib import pyplot

    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(EXAMPLE.findall(page.read_text("utf-8"))), page.name, "exec"), {})
    pyplot.close("all")


def shell_examples(page):
    lines = re.findall(r"(?:^|&& |uv run )agrupa (.*)", "\n".join(SHELL.findall(page.read_text("utf-8"))), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", list(filter(shell_examples, ALL_PAGES)), ids=lambda page: page.stem)
def test_the_shell_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = demo_table(400)
    Path("customers").mkdir()
    for name in ("customers.csv", "customers.csv.gz"):
        table.to_csv(name, index=False)
    for part in (1, 2):
        table[part - 1 :: 2].to_parquet(f"customers/part-{part}.parquet", index=False)
    for words in shell_examples(page):
        done = CliRunner().invoke(app, [*words, *SHORTER.get(words[0], [])])
        assert done.exit_code == 0, done.output


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_commands_in_the_pages_exist_with_their_options():
    text = "\n".join(page.read_text("utf-8") for page in ALL_PAGES)
    calls = re.findall(r"(?:^|`)agrupa (cluster|predict|choose-k|compare|reproduce|demo)\b([^`\n]*)", text, re.M)
    assert len(calls) > 20
    for command, rest in calls:
        known = re.findall(r"--?[a-z-]+", CliRunner().invoke(app, [command, "--help"]).stdout)
        assert set(re.findall(r"(?<= )--?[a-z-]+", rest)) <= set(known), f"agrupa {command}{rest}"
