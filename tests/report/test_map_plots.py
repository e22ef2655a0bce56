import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs

from agrupa import SOINN, SOM, SOMK
from agrupa.report.map_plots import plot_component_plane, plot_hits, plot_soinn, plot_u_matrix

TABLE = pd.DataFrame(make_blobs(300, random_state=0)[0], columns=[r"$\oops$", "size"])


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize(("topology", "corners", "area"), [("hexagonal", 6, 0.75**0.5), ("rectangular", 4, 1)])
def test_units_are_tiles_that_fill_the_map(ax, topology, corners, area):
    som = SOM((5, 4), topology=topology).fit(TABLE)
    cells = plot_u_matrix(som, ax=ax).collections[0]
    outlines = np.array([path.vertices for path in cells.get_paths()])
    x, y = outlines[0].T
    assert outlines.shape == (20, corners + 1, 2)
    assert abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 == pytest.approx(area)
    np.testing.assert_allclose(outlines[:, :-1].mean(axis=1), som.grid_.positions, atol=1e-12)
    np.testing.assert_array_equal(cells.get_array(), som.u_matrix().ravel())


def test_units_without_hits_are_blank(ax):
    shown = plot_hits(SOM().fit(TABLE), TABLE[:1], ax=ax).collections[0].get_array()
    assert shown.compressed().tolist() == [1]


@pytest.mark.parametrize("column", [0, r"$\oops$"])
def test_a_component_plane_shows_its_column_and_keeps_the_name_as_text(ax, column):
    som = SOM().fit(TABLE)
    plot_component_plane(som, column, ax=ax).figure.draw_without_rendering()
    assert ax.get_title() == r"$\oops$"
    np.testing.assert_array_equal(ax.collections[0].get_array(), som.prototypes_[:, 0])


def test_the_graph_is_drawn_over_the_rows(ax):
    soinn = SOINN().fit(TABLE)
    rows, edges, nodes = plot_soinn(soinn, TABLE, columns=("size", 0), ax=ax).collections
    ax.figure.draw_without_rendering()
    assert (len(rows.get_offsets()), ax.get_xlabel()) == (300, "size")
    np.testing.assert_array_equal(nodes.get_offsets(), soinn.prototypes_[:, ::-1])
    np.testing.assert_array_equal(edges.get_segments(), soinn.prototypes_[:, ::-1][soinn.edges_])


def test_a_wrong_model_or_column_is_named(ax):
    with pytest.raises(ValueError, match="pass its first_"):
        plot_hits(SOMK().fit(TABLE), ax=ax)
    with pytest.raises(ValueError, match="no column 2"):
        plot_component_plane(SOM().fit(TABLE), 2, ax=ax)
