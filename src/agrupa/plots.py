"""Every plot, as a function that draws on a Matplotlib axis or figure."""

from agrupa.report.fuzzy_plots import (
    plot_index_boxes,
    plot_index_panel,
    plot_picks,
    plot_proximity,
    plot_proximity_panel,
)
from agrupa.report.group_plots import plot_groups, plot_profile
from agrupa.report.map_plots import plot_component_plane, plot_hits, plot_soinn, plot_u_matrix

__all__ = [
    "plot_component_plane",
    "plot_groups",
    "plot_hits",
    "plot_index_boxes",
    "plot_index_panel",
    "plot_picks",
    "plot_profile",
    "plot_proximity",
    "plot_proximity_panel",
    "plot_soinn",
    "plot_u_matrix",
]
