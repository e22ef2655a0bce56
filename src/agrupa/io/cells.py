"""Text cells: the marks for a missing value, and when two spellings are one value."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.messages import show_number

_ERRORS = ("#n/a", "#na", "#nv", "#n/d", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!")
_DASHES = ("-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "...", "\N{HORIZONTAL ELLIPSIS}")
MISSING_MARKS = frozenset(("", "?", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "\\n", *_DASHES, *_ERRORS))
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "biuf"


def as_text(column: pd.Series) -> pa.ChunkedArray:
    """The cells as Arrow text, without a copy if they are text already."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return as_text(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    if isinstance(column.dtype, pd.StringDtype) and column.dtype.storage == "pyarrow":
        return column.array.__arrow_array__()  # the commonest case, and a wide table has thousands for each block
    if column.dtype == object or column.dtype.type not in (str, Decimal):
        column = column.astype(object).map(str, na_action="ignore").astype("str")
    return pa.chunked_array(pa.array(column)).cast(pa.large_string())


def tidy(text: pa.ChunkedArray, missing: Iterable[str] = ()) -> pa.ChunkedArray:
    """Trim the cells, drop the apostrophe that guards a formula, and turn the marks for a missing value into nulls."""
    if pc.any(pc.starts_with(text, "'")).as_py():
        text = pc.replace_substring_regex(text, r"^'(\s*[=+@-])", r"\1")
    text = pc.utf8_trim(text, " \t\r\n\0\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{ZERO WIDTH SPACE}\ufeff")
    marks = pa.array(sorted(MISSING_MARKS.union(mark.strip().lower() for mark in missing)), text.type)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), marks), None, text)


def key_of(value: object) -> str:
    """The form that all spellings of a value share, whatever their letter case, padding or way of storing accents."""
    key = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
    key = key.removesuffix(".") or key
    return show_number(float(key), digits=15) if _PLAIN_NUMBER.fullmatch(key) else key


def levels_of(column: pd.Series) -> tuple[np.ndarray, list[str], list[str]]:
    """A code for each row (-1 if missing); and for each code its key and its first spelling."""
    codes, distinct = pd.factorize(column.array)
    spellings = [show_number(value, 15) if isinstance(value, float) else str(value) for value in distinct.tolist()]
    first: dict[str, tuple[int, str]] = {}
    merged = [first.setdefault(key_of(spelling), (len(first), spelling))[0] for spelling in spellings]
    return np.array([*merged, -1])[codes], list(first), [spelling for _, spelling in first.values()]


def name_words(name: str) -> list[str]:
    """The words of a column's name: "CustomerID" and "customer_id" both give customer, id."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
