"""The report on a clustering."""

from agrupa.report.findings import Findings, headline, meaning
from agrupa.report.group_plots import plot_groups
from agrupa.report.page import image_source, new_figure, render

_MOST_LINES = 500  # of any list, so that the page stays small whatever the table


def cluster_page(findings: Findings) -> str:
    figure = new_figure()
    plot_groups(findings.view, figure.subplots())
    verdict = findings.verdict, len(findings.groups)
    return render(
        "cluster.html",
        findings=findings,
        headline=headline(*verdict),
        meaning=meaning(*verdict),
        groups=findings.groups,
        scatter=image_source(figure),
        most=_MOST_LINES,
    )
