"""The page of the rerun of the two-stage study."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from agrupa.report.interval_plots import draw_intervals, interval_panel
from agrupa.report.measures import heading, written
from agrupa.report.page import image_source, new_figure, page_style, render
from agrupa.report.style import group_colours


@page_style
def two_stage_page(
    study: Any, summaries: Mapping[str, pd.DataFrame], reported: pd.DataFrame, reported_runs: int, floor: float
) -> str:
    """The summaries of each experiment, and the ``reported`` figures, are indexed by (dataset, method, measure)."""
    main = summaries["main"].join(reported)
    methods = list(main.index.unique("method"))
    finding = [name for name in methods if name.endswith("(k found)")]
    told = [name for name in methods if name not in finding]

    def grid(measure: str, columns: Sequence[str] = told) -> pd.DataFrame:
        return _wide(main, measure)[list(columns)].map(written, measure=measure)

    def beside(measure: str, ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
        return ours + ("\n" + theirs).where(_wide(main, measure, "published_mean")[told].notna(), "")

    def with_sd(prefix: str) -> pd.DataFrame:
        mean, sd = (_wide(main, "entropy", prefix + name)[told].map("{:.4f}".format) for name in ("mean", "sd"))
        return (mean + " (" + sd + ")").replace("nan (nan)", "-")

    times = _wide(main, "seconds", "published_mean")[told].map("{:.2f}".format)
    classes = pd.Series(study.classes, name="Classes").astype(str)
    noise, entropies = _wide(summaries["noise"], "entropy"), reported.xs("entropy", level="measure")["published_mean"]
    return render(
        "two_stage.html",
        study=study,
        entropy=beside("entropy", with_sd(""), with_sd("published_")),
        intervals=image_source(_intervals(main.xs("entropy", level="measure"), told, reported_runs)),
        wins=study.wins().loc[told, told].map(lambda sets: str(sets or "")),
        k=pd.concat([classes, grid("k")], axis=1),
        found=pd.concat([classes, grid("entropy", finding) + " (" + grid("k", finding) + ")"], axis=1),
        seconds=beside("seconds", grid("seconds"), times),
        others={heading(name): grid(name) for name in ("ari", "purity", "f_measure", "jaccard")},
        noise=noise.map(written),
        sizes=image_source(_time_by_size(_wide(summaries["size"], "seconds"), study.design.sizes)),
        highest_reported=entropies.max(),
        simple_reported=entropies["Simple"].agg(["min", "max"]).tolist(),
        simple_kmeans=main.loc[("Simple", "K-means", "entropy")],
        one_term=math.log2(math.e) / math.e,
        floor=floor,
    )


def _wide(summary: pd.DataFrame, measure: str, column: str = "mean") -> pd.DataFrame:
    """A row per set and a column per method, in the order of the run."""
    values = summary[column].xs(measure, level="measure")
    return values.unstack("method").reindex(values.index.unique("dataset"), columns=values.index.unique("method"))


def _intervals(entropy: pd.DataFrame, methods: list[str], reported_runs: int) -> Figure:
    sets = entropy.index.unique("dataset")
    figure, axes = interval_panel(len(sets), methods, columns=3)
    for name, ax in zip(sets, axes, strict=True):
        rows = entropy.xs(name).loc[methods]
        draw_intervals(ax, rows["mean"], rows["ci_high"] - rows["mean"], label="This run")
        draw_intervals(ax, rows["published_mean"], 1.96 * rows["published_sd"] / reported_runs**0.5, 1, "Published")
        ax.set_title(name, fontsize="medium")
        ax.set_xlim(left=0)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    return figure


def _time_by_size(seconds: pd.DataFrame, sizes: Sequence[int]) -> Figure:
    figure = new_figure(7, 3.6)
    ax = figure.subplots()
    for series, method in enumerate(seconds):
        ax.loglog(sizes, seconds[method], "o--" if "K-means" in method else "o-", c=group_colours(series), label=method)
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.set_xticks([], minor=True)
    ax.yaxis.set_major_formatter("{x:g}")
    ax.set(xlabel="rows", ylabel="seconds for one fit")
    figure.legend(loc="outside right center", frameon=False)
    return figure
