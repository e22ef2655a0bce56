"""``agrupa choose-k``."""

from typing import Annotated, Any

from typer import Option

from agrupa.cli.options import File, Json, Out, Seed, column_options, output_folder, read_options, with_options
from agrupa.cli.terminal import progress, say, say_json, say_table


@with_options(choices=column_options, reading=read_options)
def choose_k(
    file: File,
    out: Out = None,
    min_k: Annotated[int, Option(min=1, max=100, metavar="N", help="The fewest groups to try.")] = 2,
    max_k: Annotated[int, Option(min=2, max=100, metavar="N", help="The most groups to try.")] = 9,
    resamples: Annotated[int, Option(min=1, metavar="N", help="How many times to draw the rows.")] = 10,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    choices: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Score each number of groups by validity indices, and recommend one."""
    if min_k > max_k:
        raise ValueError(f"--min-k is {min_k}, which is above --max-k ({max_k}).")
    page = output_folder(out, file) / "choose-k.html"
    with progress() as show:
        from agrupa.analysis.choose_k import choose_k
        from agrupa.io.source import ReadOptions
        from agrupa.report.choose_k_page import LEGEND, score_grids

        ks = range(min_k, max_k + 1)
        choice = choose_k(file, ks, ReadOptions(**reading), choices, show, n_resamples=resamples, random_state=seed)
        show("Drawing the page")
        choice.to_html(page)
    if as_json:
        say_json(choice.facts() | {"files": [str(page)]})
        return
    say([f"The number of groups in {choice.source.name} ({choice.n_rows:,} rows)", ""], "bold")
    for headings, rows in score_grids(choice.selection):
        say_table(headings, rows, words=headings[:2])
        say([LEGEND, ""])
    say(choice.selection.advice(), "bold")
    say(["", *choice.notes, "", f"Wrote {page}"])
