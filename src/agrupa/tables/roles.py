"""What each column is for, judged from its name and from rows spread over the whole table."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from agrupa.tables.words import is_numeric, key_of, levels_of, name_words

FEATURE_ROLES = ("number", "category", "ordinal", "yes/no", "asymmetric")
ROLES = (*FEATURE_ROLES, "date", "identifier", "text", "constant")

YES_NO = {
    **dict.fromkeys(("0", "no", "n", "false", "f", "off", "não", "nao", "falso", "nein", "falsch", "non", "faux"), 0),
    **dict.fromkeys(("1", "yes", "y", "true", "t", "on", "sim", "s", "sí", "si", "ja", "j", "wahr", "oui", "vrai"), 1),
    **dict.fromkeys(("verdadeiro", "verdadero"), 1),
}
_SCALES = (
    "none|very low|low|medium|moderate|normal|high|very high",
    "xxs|xs|s|m|l|xl|xxl|xxxl",
    "tiny|small|medium|large|big|extra large",
    "strongly disagree|disagree|somewhat disagree|neutral|neither agree nor disagree|"
    "somewhat agree|agree|strongly agree",
    "very dissatisfied|dissatisfied|neutral|satisfied|very satisfied",
    "never|rarely|seldom|occasionally|sometimes|often|usually|very often|always",
    "very poor|very bad|poor|bad|fair|average|good|very good|excellent",
    "none|mild|moderate|severe",
    "bronze|silver|gold|platinum|diamond",
)
_BAND = re.compile(r"(<|under |less than )?[>=$€£ ]*(\d+)(?: ?(?:-|\N{EN DASH}|to) ?\D?\d+)?\D*")
_ID_WORDS = frozenset(("id", "uuid", "guid", "identifier", "cpf", "cnpj", "ssn", "isbn", "sku", "rowid", "rownames"))
_SERIAL_WORDS = frozenset(("#", "no", "nr", "nº", "num", "number", "nummer", "número", "numero", "key", "ref"))
_SERIAL_NAMES = frozenset(("index", "row", "obs", "case", "record", "serial", "unnamed 0"))
_CODE_WORDS = frozenset(
    ("code", "código", "codigo", "zip", "zipcode", "postcode", "cep", "plz", "type", "tipo", "category", "class",
     "group", "segment", "channel", "region", "district", "state", "country", "department", "sex", "gender", "status")
)  # fmt: skip
_TEXT_WORDS = frozenset(("comment", "comments", "note", "notes", "remark", "remarks", "description"))


def guess_role(name: str, column: pd.Series, sample: pd.Series, stored: object) -> str:
    """``stored`` is the type of the column's cells, which in a data frame may already say what they are."""
    sample = sample.dropna()
    if (sample.iloc[:1].to_numpy() == sample.to_numpy()).all():  # the sample may have missed a rare value
        sample = column.dropna()
    if isinstance(stored, pd.CategoricalDtype) and (stored.ordered or is_numeric(sample)) and sample.nunique() > 1:
        return "ordinal" if stored.ordered else "category"
    if is_numeric(sample):
        distinct = np.unique(sample.to_numpy())
        return "constant" if len(distinct) < 2 else _role_of_numbers(name_words(name), sample.to_numpy(), distinct)
    if sample.dtype.kind in "Mm":
        return "constant" if sample.nunique() < 2 else "date"
    codes, keys, _ = levels_of(sample)
    return "constant" if len(keys) < 2 else _role_of_text(name_words(name), codes, keys)


def natural_order(keys: Sequence[str]) -> list[str] | None:
    """The values from low to high, if they are the words of a usual scale, or bands such as 18-24 and 65+."""
    for scale in _SCALES:
        words = scale.split("|")
        if set(keys) <= set(words):
            return sorted(keys, key=words.index)
    bands = [_BAND.fullmatch(key) for key in keys]
    starts = {key: (int(band[2]), not band[1]) for key, band in zip(keys, bands, strict=True) if band}
    ranged = any(re.search(r"\d ?(\+|(-|\N{EN DASH}|to) ?\D?\d)", key) for key in keys)
    if ranged and len(set(starts.values())) == len(keys):
        return sorted(keys, key=starts.__getitem__)
    return None


def _named_id(words: list[str]) -> bool:
    return bool(words) and (words[0] in _ID_WORDS or words[-1] in _ID_WORDS)


def _role_of_numbers(words: list[str], sample: np.ndarray, distinct: np.ndarray) -> str:
    if (distinct % 1 != 0).any():
        return "number"
    if _named_id(words) or _is_serial(words, sample, distinct):
        return "identifier"
    if distinct.tolist() == [0, 1]:
        return "yes/no"
    if words and words[-1] in _CODE_WORDS and (len(distinct) <= 12 or words[-1] in ("code", "zip", "zipcode", "cep")):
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
    if unique and rows >= 20 and distinct[0] >= 1e8 and distinct[-1] < 10 ** len(f"{distinct[0]:.0f}"):
        return True  # telephone and account numbers: long, and all of one length
    named = " ".join(words) in _SERIAL_NAMES or bool(_SERIAL_WORDS.intersection(words[-1:]))
    return named and (unique or (len(distinct) > 0.3 * rows and len(distinct) > 0.8 * span))


def _role_of_text(words: list[str], codes: np.ndarray, keys: list[str]) -> str:
    if _named_id(words):
        return "identifier"
    if set(keys) <= YES_NO.keys() and len({YES_NO[key] for key in keys}) == 2:
        return "yes/no"
    if 2 < len(keys) <= 20 and natural_order(keys):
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
