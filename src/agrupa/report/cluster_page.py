"""The report on a clustering, and its summary for a notebook."""

from matplotlib.figure import Figure

from agrupa.report.findings import MOST_GROUPS_IN_FULL, Findings, Group
from agrupa.report.fuzzy_plots import plot_proximity
from agrupa.report.group_plots import plot_groups, plot_profile
from agrupa.report.map_plots import plot_u_matrix
from agrupa.report.page import image_source, new_figure, page_style, render
from agrupa.report.wording import closeness, cut_words, headline, meaning, stability_words

_MOST_LINES = 500  # of any list, so that the page stays small whatever the table
_MOST_BORDERS = 4


@page_style
def cluster_page(findings: Findings) -> str:
    verdict = findings.verdict, len(findings.groups)
    grade, stability = stability_words(findings.stability, *verdict)
    closest = findings.borders[["first", "second", "separation"]][:_MOST_BORDERS].tolist()
    return render(
        "cluster.html",
        findings=findings,
        headline=headline(*verdict),
        meaning=meaning(*verdict),
        grade=grade,
        stability=stability,
        borders=[(*border, closeness(round(border[-1], 1))) for border in closest],
        groups=findings.groups,
        cut=findings.best_cut and cut_words(findings.best_cut),
        images={name: image_source(figure) for name, figure in _figures(findings).items()},
        most=_MOST_LINES,
    )


def notebook_summary(verdict: str, groups: list[Group], n_rows: int) -> str:
    words = {"headline": headline(verdict, len(groups)), "meaning": meaning(verdict, len(groups))}
    return render("notebook.html", groups=groups, n_rows=n_rows, most=MOST_GROUPS_IN_FULL, **words)


def _figures(findings: Findings) -> dict[str, Figure]:
    figures, n_groups = {"scatter": new_figure(6.4, 4.4)}, len(findings.groups)
    plot_groups(findings.view, ax=figures["scatter"].subplots())
    if n_groups > 1 and findings.profile.titles:
        figures["profile"] = new_figure(8, 1 + 0.27 * len(findings.profile.titles))
        plot_profile(findings.profile, ax=figures["profile"].subplots())
    if 1 < n_groups <= MOST_GROUPS_IN_FULL:
        figures["proximity"] = new_figure(4.8, 4)
        plot_proximity(findings.memberships, max_rows=400, ax=figures["proximity"].subplots())
    if findings.som is not None:
        figures["map"] = new_figure(4.8, 4)
        plot_u_matrix(findings.som, ax=figures["map"].subplots())
    return figures
