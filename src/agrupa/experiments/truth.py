"""Prepare a table for a comparison, with its known classes kept out of the matrix."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agrupa.analysis.pipeline import prepare
from agrupa.io.cells import levels_of
from agrupa.io.source import ReadOptions, Source
from agrupa.matrix.typed_rows import n_present
from agrupa.messages import count_of, some_of
from agrupa.schema.choices import ColumnFinder, match_choices
from agrupa.schema.inference import Progress

_MOST_CLASSES = 1_000


class Rows(NamedTuple):
    X: np.ndarray
    classes: np.ndarray | None
    source: Source
    notes: list[str]


def prepare_rows(data: Any, truth: Any, reading: ReadOptions, choices: dict[str, Any], progress: Progress) -> Rows:
    """``truth`` is a column's name or position, a class for each row, or None."""
    ignore, is_column = choices["ignore"], isinstance(truth, str | Integral)
    ignored = [] if ignore is None else [ignore] if isinstance(ignore, str | Integral) else list(ignore)
    if is_column and choices["columns"] is None:  # otherwise it is not chosen, or is refused below
        ignored.append(truth)
    prepared = prepare(data, reading, choices | {"ignore": ignored}, progress, stream=False)
    table, rows = prepared.table, prepared.rows
    name = _truth_column(list(table.columns), truth, choices) if is_column else None
    X, notes = rows.complete[:], prepared.notes(name)
    if truth is None:
        return Rows(X, None, table.source, notes)

    if name is None and np.shape(truth) != (len(rows.every),):
        raise ValueError(f"truth must name a column, or give a class for each of the {len(rows.every):,} rows.")
    values, complete = table.frame(), n_present(rows.every[:]) >= rows.fewest_cells()
    codes = levels_of(values[name])[0] if name else pd.Series(truth).factorize()[0]
    if unknown := np.count_nonzero(complete & (codes < 0)):
        notes.append(f"Left out {count_of(unknown, 'row')} with no class.")
    kept = complete & (codes >= 0)
    classes = _checked_classes(codes[kept], f"Column {name!r}" if name else "The truth")
    n_classes = classes.max() + 1
    notes.insert(0, f"The truth has {n_classes} classes" + (f", from {name}, which no method sees." if name else "."))
    used = prepared.preparer.get_feature_names_out()
    if copies := [each for each in used if _same_partition(values[each][kept], classes)]:
        notes.insert(1, f"Beware: the truth is repeated in {some_of(copies)}, which the methods do see (--ignore).")
    return Rows(X[kept[complete]], classes, table.source, notes)


def _truth_column(names: list[str], truth: Any, choices: dict[str, Any]) -> str:
    found, asked = ColumnFinder(names).all(truth), match_choices(names, **choices)
    if len(found) != 1:
        raise ValueError(f"The truth must be one column, not {truth!r}.")
    if found[0] in (asked.columns or ()) or asked.weights.get(found[0]):
        raise ValueError(f"Column {found[0]!r} is the truth, so it cannot also be one of the columns to cluster on.")
    return found[0]


def _checked_classes(codes: np.ndarray, what: str) -> np.ndarray:
    distinct, classes = np.unique(codes, return_inverse=True)
    if len(distinct) < 2:
        raise ValueError(f"{what} has {count_of(len(distinct), 'value')}, but a comparison needs 2 classes or more.")
    if len(distinct) > min(len(codes) / 2, _MOST_CLASSES):
        raise ValueError(f"{what} has {len(distinct):,} values in {len(codes):,} rows, too many to be classes.")
    return classes


def _same_partition(column: pd.Series, classes: np.ndarray) -> bool:
    known = pd.DataFrame({"value": column.to_numpy(), "class": classes}).dropna()
    return known["value"].nunique() == classes.max() + 1 == known["class"].nunique() == len(known.drop_duplicates())
