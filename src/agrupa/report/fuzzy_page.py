"""The page of the rerun of the study of fuzzy validity indices."""

from typing import Any

import pandas as pd

from agrupa.report.fuzzy_plots import plot_index_boxes, plot_index_panel, plot_picks, plot_proximity_panel, rule_title
from agrupa.report.page import image_source, new_figure, page_style, render

_PICTURE_ROWS = 120
_PICKS_SHOWN = 3


@page_style
def fuzzy_page(study: Any, reported: pd.DataFrame, objective_set: str) -> str:
    """``reported`` has the thesis's words for each set and index; ``objective_set`` shows its objective instead."""
    ours = study.picks.groupby("dataset", sort=False).agg(_tally)
    theirs = reported.reindex_like(ours)
    picks = (ours + ("\n" + theirs.astype("str")).fillna("")).rename(columns=rule_title)
    picks.insert(0, "Classes", pd.Series(study.classes).astype(str))
    added = [rule_title(name) for name in ours if name not in reported and name != "auto"]

    objective = new_figure(7, 3.4)
    plot_index_boxes(study.scores.xs(objective_set), "objective", ax=objective.subplots()).set(title="", ylabel="J")
    return render(
        "fuzzy.html",
        study=study,
        picks=picks.drop(columns=added),
        added=picks[["Classes", *added]],
        sets={name: _images(study, name) for name in study.classes if name != objective_set},
        objective_set=objective_set,
        objective=image_source(objective),
    )


def _tally(picks: pd.Series) -> str:
    counts = picks.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if counts.tolist() == [len(picks)]:
        return str(counts.index[0])
    shown = [f"{k}\N{NO-BREAK SPACE}({count})" for k, count in counts.iloc[:_PICKS_SHOWN].items()]
    return ", ".join(shown + ["..."] * (len(counts) > _PICKS_SHOWN))


def _images(study: Any, name: str) -> dict[str, str]:
    picks, scores, histogram = study.picks.xs(name), study.scores.xs(name), new_figure(8, 3.4)
    plot_picks(picks, [*scores.index.unique("k"), *picks["auto"]], ax=histogram.subplots())
    figures = {
        "picks": histogram,
        "boxes": plot_index_panel(scores[picks.columns.drop("auto")], figure=new_figure()),
        "proximity": plot_proximity_panel(study.memberships[name], figure=new_figure(), max_rows=_PICTURE_ROWS),
    }
    for ax in figures["proximity"].axes:
        for image in ax.images:  # embedded cell for cell, at a fraction of the bytes of a resampled picture
            image.set_interpolation("none")
    return {key: image_source(figure) for key, figure in figures.items()}
