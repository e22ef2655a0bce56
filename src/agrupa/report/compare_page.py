"""The page of a comparison of methods."""

from typing import Any

import pandas as pd

from agrupa.report.interval_plots import interval_panel, plot_intervals
from agrupa.report.measures import GRID_LEGEND, MEASURES, heading, written
from agrupa.report.page import image_source, page_style, render


@page_style
def compare_page(found: Any) -> str:
    """``found`` is a ``Comparison``."""
    methods, measures = found.table.index, list(found.runs)
    figure, axes = interval_panel(len(measures), methods)
    for measure, ax in zip(measures, axes, strict=True):
        plot_intervals(found.summary.loc[methods], measure, ax=ax)
    tested = [found.measure, *(name for name in measures if name != found.measure and MEASURES[name].better)]
    return render(
        "compare.html",
        found=found,
        legend=GRID_LEGEND,
        meanings={heading(name): MEASURES[name].meaning for name in measures},
        intervals=image_source(figure),
        tests={heading(name): _test_grid(found.tests, name, list(methods)) for name in tested},
    )


def _test_grid(tests: pd.DataFrame, measure: str, methods: list[str]) -> pd.DataFrame:
    """Each row's method less each column's. Columns are numbered, since titles can be long."""
    grid = pd.DataFrame("", methods, methods)
    for test in tests[tests["measure"] == measure].itertuples():
        for row, column, sign in ((test.first, test.second, 1), (test.second, test.first, -1)):
            difference = sign * test.difference
            value = "-" * (difference < 0) + written(abs(difference), measure)
            grid.loc[row, column] = "*" * test.significant + value
    numbers = [str(number + 1) for number in range(len(methods))]
    return pd.DataFrame(grid.to_numpy(), [f"{n}. {name}" for n, name in zip(numbers, methods, strict=True)], numbers)
