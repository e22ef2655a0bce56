import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from agrupa.report import fuzzy_plots
from agrupa.validity import proximity_picture

U = np.array([[0.2, 0.8], [0.6, 0.4], [0.9, 0.1]])
SCORES = pd.DataFrame(
    {"xb": [1, 5, 3, np.inf], "pc": [0.9, np.nan, 0.7, np.nan]},
    pd.MultiIndex.from_product([[0, 1], [2, 3]], names=["resample", "k"]),
)


def test_the_picture_has_a_fixed_scale_and_block_borders():
    ax = fuzzy_plots.plot_proximity(U, ax=Figure().subplots())
    assert_allclose(ax.images[0].get_array(), proximity_picture(U).matrix)
    assert ax.images[0].get_clim() == (0, 1)
    assert_allclose(ax.collections[0].get_segments(), [[[0, 2], [3, 2]]])


def test_the_panel_has_a_picture_for_each_k():
    figure = fuzzy_plots.plot_proximity_panel([U, np.eye(3)], figure=Figure())
    assert [ax.get_title() for ax in figure.axes if ax.images] == ["k = 2", "k = 3"]
    with pytest.raises(ValueError, match="nothing to plot"):
        fuzzy_plots.plot_proximity_panel([])


def test_boxes_show_the_finite_scores_and_which_way_is_better():
    xb, pc = fuzzy_plots.plot_index_panel(SCORES, figure=Figure()).axes
    assert [line.get_ydata()[0] for line in xb.lines if line.get_linewidth() == 2] == [2, 5]
    assert "lower" in xb.get_title()
    assert "higher" in pc.get_title()


def test_bars_count_the_picks():
    picks = pd.DataFrame({"xb": [2, 2, 2, 3], "pc": [None] * 4}, dtype="Int64")
    ax = fuzzy_plots.plot_picks(picks, [2, 3], ax=Figure().subplots())
    assert_allclose([(bar.get_center()[0], -bar.get_height()) for bar in ax.patches], [(2, 0.6), (3, 0.2)])
