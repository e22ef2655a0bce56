"""Sets of the UCI Machine Learning Repository: bundled with scikit-learn, read from raw files, or from OpenML."""

import os
import socket
import warnings
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets

from agrupa.datasets.synthetic import Labelled

Folder = str | os.PathLike[str] | None

_TIMEOUT_SECONDS = 5  # fetch_openml sets none, and would wait for minutes behind a firewall that drops its requests


class DataUnavailableError(OSError):
    """A set is not in the folder given, or could not be had from OpenML. The message says how to get it."""


class _Uci(NamedTuple):
    openml_id: int
    file: str
    n_features: int
    sizes: tuple[int, ...]  # of the classes, in the order of the raw file's codes
    class_column: int = -1
    first_feature: int = 0
    has_gaps: bool = False  # in one further column, which is dropped


_UCI = {
    "Balance": _Uci(11, "balance-scale.data", 4, (49, 288, 288), class_column=0),
    "CMC": _Uci(23, "cmc.data", 9, (629, 333, 511)),
    "Dermatology": _Uci(35, "dermatology.data", 33, (112, 61, 72, 49, 52, 20), has_gaps=True),
    "Pima": _Uci(37, "pima-indians-diabetes.data", 8, (500, 268)),
    "Glass": _Uci(41, "glass.data", 9, (70, 76, 17, 13, 9, 29), first_feature=1),  # its row number gives away the class
}


def load_balance(data_dir: Folder = None) -> Labelled:
    """Balance Scale, 625 x 4, from the raw UCI file in ``data_dir``, or from OpenML if no folder is given."""
    return _load("Balance", data_dir)


def load_cmc(data_dir: Folder = None) -> Labelled:
    """Contraceptive Method Choice, 1473 x 9, with its category codes as numbers. See ``load_balance``."""
    return _load("CMC", data_dir)


def load_dermatology(data_dir: Folder = None) -> Labelled:
    """Dermatology, 366 x 33: without the age, which has gaps. See ``load_balance``."""
    return _load("Dermatology", data_dir)


def load_pima(data_dir: Folder = None) -> Labelled:
    """Pima Indians Diabetes, 768 x 8. Zeros that stand for gaps are kept. See ``load_balance``."""
    return _load("Pima", data_dir)


def load_glass(data_dir: Folder = None) -> Labelled:
    """Glass Identification, 214 x 9, without the row number. See ``load_balance``."""
    return _load("Glass", data_dir)


def load_iris() -> Labelled:
    """Iris, 150 x 4."""
    return datasets.load_iris(return_X_y=True)


def load_wine() -> Labelled:
    """Wine, 178 x 13."""
    return datasets.load_wine(return_X_y=True)


def load_wdbc() -> Labelled:
    """Wisconsin Diagnostic Breast Cancer, 569 x 30."""
    return datasets.load_breast_cancer(return_X_y=True)


def load_available(names: Sequence[str], data_dir: Folder) -> tuple[dict[str, Labelled], dict[str, str]]:
    """The named sets that can be had, and for each of the others why not. A damaged file raises ValueError."""

    def attempt(name: str) -> Labelled | str:
        try:
            return _fetch(name) if data_dir is None else _read(name, Path(data_dir).expanduser())
        except DataUnavailableError as error:
            return str(error)

    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(usual or _TIMEOUT_SECONDS)
    try:
        # Side by side, since fetch_openml retries for three seconds whatever its n_retries says.
        with warnings.catch_warnings(), ThreadPool(len(names)) as pool:
            warnings.filterwarnings("ignore", "A network error")
            found = dict(zip(names, pool.imap(attempt, names), strict=True))
    finally:
        socket.setdefaulttimeout(usual)
    reasons = {name: reason for name, reason in found.items() if isinstance(reason, str)}
    return {name: data for name, data in found.items() if not isinstance(data, str)}, reasons


def _load(name: str, data_dir: Folder) -> Labelled:
    found, reasons = load_available([name], data_dir)
    if reasons:
        raise DataUnavailableError(f"{name} is not available: {reasons[name]}")
    return found[name]


def _fetch(name: str) -> Labelled:
    uci = _UCI[name]
    try:
        features, classes = datasets.fetch_openml(data_id=uci.openml_id, as_frame=True, return_X_y=True, n_retries=1)
        return _checked(uci, features, classes)
    except Exception as error:  # a proxy's error page, a cut download and a changed set each fail in their own way
        cause = "could not be reached" if isinstance(error, OSError) else "gave something else"
        raise DataUnavailableError(
            f"OpenML {cause} (set {uci.openml_id}: {error}). Try again online, or put {uci.file} from the "
            "UCI Machine Learning Repository in a folder and give that as --data-dir."
        ) from error


def _read(name: str, folder: Path) -> Labelled:
    uci = _UCI[name]
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; --data-dir takes the folder that holds the raw UCI files.")
    if not (folder / uci.file).exists():
        raise DataUnavailableError(
            f"the data folder has no {uci.file}. Get it from the UCI Machine Learning Repository, "
            "or leave out --data-dir to fetch the set from OpenML."
        )
    try:
        table = pd.read_csv(folder / uci.file, header=None, na_values="?")
        classes = table.pop(table.columns[uci.class_column])
        return _checked(uci, table.iloc[:, uci.first_feature :], classes)
    except ValueError as error:
        cause = str(error).strip().rstrip(".")
        raise ValueError(f"{folder / uci.file} is not UCI's raw {name} file: {cause}.") from None


def _checked(uci: _Uci, features: pd.DataFrame, classes: pd.Series) -> Labelled:
    features = features.dropna(axis=1) if uci.has_gaps else features
    shape = (sum(uci.sizes), uci.n_features)
    if features.shape != shape:
        raise ValueError("it has {} rows of {} usable features, not {} of {}".format(*features.shape, *shape))
    X = np.ascontiguousarray(features.astype(object), np.float64)  # OpenML's nominal columns hold figures as text
    if not np.isfinite(X).all() or classes.isna().any():
        raise ValueError("it has gaps")
    _, codes, sizes = np.unique(classes.astype(str), return_inverse=True, return_counts=True)
    if sorted(sizes) != sorted(uci.sizes):
        raise ValueError(f"its classes do not have {', '.join(map(str, uci.sizes))} rows")
    # OpenML names some classes in words, which sort differently; their sizes tell which is which.
    numbering = np.empty(len(sizes), np.intp)
    numbering[np.argsort(sizes, kind="stable")] = np.argsort(uci.sizes, kind="stable")
    return X, numbering[codes]
