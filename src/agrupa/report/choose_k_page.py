"""The page on the choice of k, and its table of scores, which the command prints too."""

import math
from collections.abc import Iterator

from agrupa.model_selection.k_scores import LOWER_IS_BETTER
from agrupa.model_selection.select_k import KSelection
from agrupa.report.fuzzy_plots import plot_index_panel, plot_picks, plot_proximity_panel, rule_title
from agrupa.report.page import image_source, new_figure, page_style, render

LEGEND = "Scores are medians over the resamples; * marks the k that a rule picks most often."
_KS_PER_GRID, _MOST_PICTURES = 8, 12


def score_grids(found: KSelection) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Headings and rows of text, a row per rule, cut into grids that are narrow enough to read."""
    table, favourites = found.table, found.favourites
    for start in range(0, len(table), _KS_PER_GRID):
        part = table.iloc[start : start + _KS_PER_GRID]
        rows = [["Picked", "", *(f"{share:.0%}" for share in part["picked"])]]
        for rule in found.picks:
            cells = ["*" * (k == favourites.get(rule)) + _figure(score) for k, score in part[rule].items()]
            rows.append([rule_title(rule), "low" if rule in LOWER_IS_BETTER else "high", *cells])
        yield ["Rule", "Best", *(f"k={k}" for k in part.index)], rows


def _figure(score: float) -> str:
    if math.isnan(score):
        return "-"
    return f"{score:.0f}" if 100 <= abs(score) < 1e6 else f"{score:#.3g}" if abs(score) >= 1 else f"{score:.3f}"


@page_style
def choose_k_page(found: KSelection, name: str, n_rows: int, notes: list[str], commands: dict[int, str]) -> str:
    """``commands`` holds the command that clusters the table, for each k worth trying."""
    figures = {}
    if found.memberships:
        nearest = sorted(found.memberships, key=lambda U: abs(U.shape[1] - found.rule_k))[:_MOST_PICTURES]
        picks = new_figure(8, 4.5)
        plot_picks(found.picks, found.table.index, ax=picks.subplots())
        figures = {
            "picks": picks,
            "boxes": plot_index_panel(found.scores, figure=new_figure()),
            "proximity": plot_proximity_panel(sorted(nearest, key=lambda U: U.shape[1]), figure=new_figure()),
        }
    return render(
        "choose_k.html",
        found=found,
        name=name,
        n_rows=n_rows,
        notes=notes,
        rule=rule_title(found.rule),
        grids=list(score_grids(found)),
        legend=LEGEND,
        commands=commands,
        backers={k: [rule_title(rule) for rule, pick in found.favourites.items() if pick == k] for k in commands},
        images={key: image_source(figure) for key, figure in figures.items()},
    )
