"""What each column is for, judged from its name and from rows spread over the whole table."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from agrupa.io.cells import is_numeric, key_of, levels_of, name_words
from agrupa.schema.answer_scales import TICKS, YES_NO, answers_among, order_of_answers

FEATURE_ROLES = ("number", "category", "ordinal", "yes/no", "asymmetric")
ROLES = (*FEATURE_ROLES, "date", "identifier", "text", "constant")

_MOST_ANSWERS = 40
_STORED_INDEX = re.compile(r"__(index_level_\d+|null_dask_index)__")  # in a folder, it may restart with each file
_ID_WORDS = frozenset(("id", "uuid", "guid", "identifier", "cpf", "cnpj", "ssn", "isbn", "sku", "rowid", "rownames"))
_SERIAL_WORDS = frozenset(("#", "no", "nr", "nº", "num", "number", "nummer", "nbr", "número", "numero", "key", "ref"))
_KEY_WORDS = frozenset(("key", "fk", "pk", "sk", "ref", "reference"))
_SERIAL_NAMES = frozenset(("index", "row", "obs", "case", "record", "serial", "unnamed 0", "level 0", "index level 0"))
_NUMBERED_THINGS = frozenset(
    ("customer", "cust", "client", "user", "member", "account", "employee", "emp", "student", "patient", "subject",
     "participant", "respondent", "store", "shop", "branch", "order", "invoice", "ticket", "transaction", "product",
     "item", "article", "supplier", "vendor", "sample", "batch", "session", "cliente", "kunde", "agent", "manager",
     "owner", "seller", "buyer", "driver", "doctor", "warehouse", "contract", "policy", "acct")
)  # fmt: skip
_PHONE_WORDS = frozenset(("phone", "telephone", "tel", "mobile", "fax", "telefone", "telefon", "teléfono", "téléphone"))
_LONG_LABELS = frozenset(("contact", "cell", "msisdn", "account", "card", "barcode", "ean", "upc", "imei", "timestamp"))
_AMOUNT_WORDS = frozenset(
    ("revenue", "sales", "income", "turnover", "profit", "assets", "budget", "cost", "price", "amount", "balance",
     "salary", "value", "cap", "gdp", "population", "volume", "views", "bytes", "total")
)  # fmt: skip
_LONG_CODE_WORDS = frozenset(("code", "zip", "zipcode", "postcode", "postalcode", "postal", "pincode", "cep", "plz"))
_CODE_WORDS = frozenset(
    ("código", "codigo", "type", "tipo", "category", "class", "group", "segment", "channel", "region", "district",
     "state", "country", "department", "dept", "division", "branch", "store", "site", "sex", "gender", "status")
)  # fmt: skip
_REFERENCE = re.compile(
    rf"\b({'|'.join(_NUMBERED_THINGS)}) ?({'|'.join(_SERIAL_WORDS | _KEY_WORDS)})$|"
    r"\b((creat|updat|modifi|approv|referr|handl|enter|own|manag)ed|sold) by$|\b(reports|assigned) to$"
)
_TEXT_WORDS = frozenset(("comment", "comments", "note", "notes", "remark", "remarks", "description"))


def guess_role(name: str, column: pd.Series, sample: pd.Series, stored: object) -> str:
    """``stored`` is the type of the column's cells, which in a data frame may already say what they are."""
    if _STORED_INDEX.fullmatch(name) and is_numeric(column):
        return "identifier"
    sample = sample.dropna() if sample.hasnans else sample
    if not len(sample) or (sample.array == sample.array[0]).all():  # the sample may have missed a rare value
        sample = column.dropna()
    if isinstance(stored, pd.CategoricalDtype) and (stored.ordered or is_numeric(sample)) and sample.nunique() > 1:
        return "ordinal" if stored.ordered else "category"
    if is_numeric(sample):
        distinct = np.unique(values := sample.to_numpy())
        if getattr(stored, "kind", "") in ("i", "u") and 2 * np.count_nonzero(np.abs(values) >= 1e15) > len(values):
            return "identifier"  # sixteen digits make a code, as they do in text
        return "constant" if len(distinct) < 2 else _role_of_numbers(name_words(name), values, distinct)
    if sample.dtype.kind in "Mm":
        return "constant" if sample.nunique() < 2 else "date"
    codes, keys, _ = levels_of(sample)
    if keys and TICKS.issuperset(keys) and column.hasnans:
        return "yes/no"
    return "constant" if len(keys) < 2 else _role_of_text(name_words(name), codes, keys)


def _named_id(words: list[str]) -> bool:
    joined = any(word.endswith("id") and word[:-2] in _NUMBERED_THINGS for word in words[-1:])
    return joined or not _ID_WORDS.isdisjoint(words[:1] + words[-1:])


def _named_reference(words: list[str]) -> bool:
    """Names such as product_key, fk_shop, custno and created_by, for the number of a row in another table."""
    keyed = len(words) > 1 and (words[-1] in _KEY_WORDS or words[0] == "fk")
    return keyed or bool(_REFERENCE.search(" ".join(words)))


def _are_dates(distinct: np.ndarray) -> bool:
    """20240131 and 202401 leap at each new year, so as numbers they would fall into a group a year."""
    daily = distinct[0] >= 1e7
    months, days = np.divmod(distinct, 100) if daily else (distinct, np.ones(1))
    if len(distinct) < 4 or months[0] < 190_000 or months[-1] > 210_000:
        return False
    return bool(np.isin(months % 100, range(1, 13)).all() and np.isin(days, range(1, 32)).all())


def _is_label(words: list[str], distinct: np.ndarray) -> bool:
    """Whether the name says that whole numbers stand for things, however often they repeat, and they look the part."""
    if distinct[0] >= 1e6 and not (_PHONE_WORDS.isdisjoint(words) and _LONG_LABELS.isdisjoint(words[-1:])):
        return True
    if _named_reference(words):
        return bool(distinct[0] >= -1)  # a warehouse's key for "unknown"
    if len(words) != 1 or words[0] not in _NUMBERED_THINGS:
        return False
    counted = distinct[0] >= 1 and len(distinct) > max(12, 0.9 * (distinct[-1] - distinct[0]))
    return bool(counted or (distinct[0] >= 100 and _of_one_length(distinct)))


def _of_one_length(distinct: np.ndarray) -> bool:
    return bool(distinct[-1] < 10 ** len(f"{distinct[0]:.0f}"))


def _role_of_numbers(words: list[str], sample: np.ndarray, distinct: np.ndarray) -> str:
    if (distinct % 1 != 0).any():
        return "number"
    if not _named_id(words) and _are_dates(distinct):
        return "date"
    if _named_id(words) or _is_label(words, distinct) or _is_serial(words, sample, distinct):
        return "identifier"
    if distinct.tolist() == [0, 1]:
        return "yes/no"
    if not _LONG_CODE_WORDS.isdisjoint(words[-1:]) or (not _CODE_WORDS.isdisjoint(words[-1:]) and len(distinct) <= 12):
        return "category"
    ranks = distinct[0] == 1 and distinct[-1] <= 7 and len(sample) >= 3 * len(distinct)
    return "ordinal" if ranks else "number"


def _is_serial(words: list[str], sample: np.ndarray, distinct: np.ndarray) -> bool:
    """Whether whole numbers were handed out to the rows rather than measured."""
    rows, span = len(sample), float(distinct[-1]) - float(distinct[0]) + 1
    if rows >= 5 and (np.mean(np.abs(np.diff(sample)) == 1) > 0.9 and abs(np.sign(np.diff(sample)).mean()) > 0.8):
        return len(distinct) > 0.1 * rows
    # Measurements spread over this range would coincide about this often; numbers that are handed out never do.
    low, high = np.quantile(sample, [0.25, 0.75])
    expected_repeats = rows * rows / (4 * (high - low) + 2)
    if expected_repeats > 12 and rows - len(distinct) < 0.05 * min(expected_repeats, rows):
        return True
    unique = len(distinct) > 0.95 * rows
    if _AMOUNT_WORDS.isdisjoint(words) and len(distinct) >= 10 and _look_issued(distinct, rows):
        return True
    named = " ".join(words) in _SERIAL_NAMES or bool(_SERIAL_WORDS.intersection(words[-1:]))
    return named and (unique or (len(distinct) > 0.3 * rows and len(distinct) > 0.8 * span))


def _look_issued(distinct: np.ndarray, rows: int) -> bool:
    """Keys count up from a round number such as 1001. Account numbers are long, of one length, and not round."""
    low, span = float(distinct[0]), float(distinct[-1]) - float(distinct[0])
    if re.fullmatch(r"10{2,}[01]", f"{low:.0f}") and span < low / 2 and len(distinct) > 0.9 * span:
        return True
    if len(distinct) < 20 or low < 1e8 or np.mean(distinct % 1000 == 0) >= 0.5 or not _of_one_length(distinct):
        return False
    # So are large amounts; but those do not repeat, share a prefix or spread evenly (Kolmogorov's test, at 1%).
    uneven = np.abs((distinct - low) / span - np.linspace(0, 1, len(distinct))).max() * np.sqrt(len(distinct)) > 1.63
    return bool(2 * len(distinct) < rows or span < 0.02 * low or not uneven)


def _role_of_text(words: list[str], codes: np.ndarray, keys: list[str]) -> str:
    if _named_id(words):
        return "identifier"
    if len(keys) <= _MOST_ANSWERS:
        if {YES_NO.get(key) for key in answers_among(codes, keys)} == {0, 1} or {*map(YES_NO.get, keys)} == {0, 1}:
            return "yes/no"
        if len(order_of_answers(codes, keys) or ()) > 2:
            return "ordinal"
    length = np.median([key.count(" ") + 1 for key in keys])
    unrepeated = len(keys) > 0.5 * len(codes) and (len(keys) > 10 or len(keys) == len(codes))
    if _TEXT_WORDS.intersection(words) or (length >= 6 and (unrepeated or len(keys) > 10)):
        return "text"
    return "identifier" if unrepeated else "category"


def declared_role(name: str, role: str | Sequence[object]) -> tuple[str, list[str] | None]:
    """A user's role for a column, with the order of its values if one is given as a list or as "ordinal:S<M<L"."""
    if not isinstance(role, str):
        return "ordinal", [key_of(value) for value in role]
    word, _, order = role.partition(":")
    aliases = {"id": "identifier", "free text": "text", "binary": "yes/no", "yesno": "yes/no", "numeric": "number"}
    word = aliases.get(key_of(word), key_of(word))
    if word not in ROLES or (order and word != "ordinal"):
        raise ValueError(f"{role!r} is not a role for column {name!r}; the roles are {', '.join(ROLES)}.")
    return word, [key_of(value) for value in order.split("<")] if order else None
