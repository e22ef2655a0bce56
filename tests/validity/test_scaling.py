import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from agrupa.validity.scaling import SCALINGS, Scaling, fit_scaling, scale


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("range", [-1, -0.6, -0.2, 1]),
        ("zscore", np.array([-2, -1, 0, 3]) / np.sqrt(14 / 3)),
        ("mad", [-4 / 3, -2 / 3, 0, 2]),
    ],
)
@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_worked_values_in_any_unit_and_with_a_gap(method, expected, unit):
    assert_allclose(scale(np.array([1, 2, 3, 6, np.nan]) * unit, method), [*expected, np.nan], atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", SCALINGS)
def test_constant_and_empty_columns_map_to_zero(method):
    scaling = fit_scaling([[0.1, np.nan]] * 7, method)
    assert_array_equal(scaling.apply([[0.1, np.nan], [5, 5]]), [[0, np.nan], [0, 0]])


@pytest.mark.parametrize("method", SCALINGS)
def test_stored_statistics_scale_new_rows_and_invert(method):
    X = np.random.default_rng(0).normal(5, 3, (20, 3))
    fitted = fit_scaling(X, method)
    stored = Scaling(np.array(fitted.centre.tolist()), np.array(fitted.spread.tolist()))
    assert_array_equal(stored.apply(X[:2]), scale(X, method)[:2])
    assert_allclose(stored.invert(stored.apply(X)), X)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: scale([1, 2], "median"), "one of range"),
        (lambda: scale([1, np.inf]), "infinity"),
        (lambda: scale([]), "no rows"),
        (lambda: scale(3), "column or a table"),
        (lambda: fit_scaling([[1, 2]]).apply([[1]]), "2 columns"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_importing_it_loads_no_heavy_library():
    code = "import sys, agrupa.validity.scaling; print(*{'numba', 'sklearn', 'scipy'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()
