"""The data sets of the two published studies. Each function returns unscaled rows, and classes numbered from 0."""

from agrupa.datasets.real import (
    DataUnavailableError,
    load_balance,
    load_cmc,
    load_dermatology,
    load_glass,
    load_iris,
    load_pima,
    load_wdbc,
    load_wine,
)
from agrupa.datasets.synthetic import (
    make_a1,
    make_b1,
    make_banana,
    make_c1,
    make_c2,
    make_highleyman,
    make_lines,
    make_nine_clusters,
    make_simple,
    make_spherical,
)

__all__ = [
    "DataUnavailableError",
    "load_balance",
    "load_cmc",
    "load_dermatology",
    "load_glass",
    "load_iris",
    "load_pima",
    "load_wdbc",
    "load_wine",
    "make_a1",
    "make_b1",
    "make_banana",
    "make_c1",
    "make_c2",
    "make_highleyman",
    "make_lines",
    "make_nine_clusters",
    "make_simple",
    "make_spherical",
]
