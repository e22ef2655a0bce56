"""Numbers as people write them: either decimal mark, thousands marks, currencies, percentages, accountants' minuses."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MAGNITUDES = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "BRL": "R$", "INR": "₹", "PLN": "zł", "CZK": "Kč"}
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|BRL|CHF|JPY|CNY|INR|CAD|AUD|MXN|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč)"
_ORNAMENT = rf"^([-+(]?) *{_CURRENCY} *| *(?:{_CURRENCY}|%)([-)]?)$"
_QUALIFIED = r"^[<>≤≥]=? *(-?[\d.,]+%?)$|^(\d[\d.,]*)(?: ?\+| or (?:more|less|over)| ?[=(] ?\pL\D+| - \pL\D+)$"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_GROUP_MARKS = " '\N{RIGHT SINGLE QUOTATION MARK}"
_EMPTY = pa.scalar("", pa.large_string())
_LONG = 2_000
_OTHER = {".": ",", ",": "."}


def _plain(decimal: str) -> str:
    return rf"(?:\d+[{decimal}]?\d*|[{decimal}]\d+){_EXPONENT}"


def _unsigned(decimal: str) -> str:
    mark = f"[{_OTHER[decimal]}{_GROUP_MARKS}]"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    return rf"(?:{_plain(decimal)}|(?:[1-9]\d{{0,2}}(?:{mark}\d{{3}})+{indian})(?:[{decimal}]\d*)?)"


def matches(text: pa.ChunkedArray, pattern: str) -> np.ndarray:
    """Which cells the pattern is found in; never a missing one."""
    return pc.fill_null(pc.match_substring_regex(text, pattern), False).to_numpy(zero_copy_only=False)


def cast_all(text: pa.ChunkedArray, kind: pa.DataType) -> np.ndarray:
    """Raises ArrowInvalid if a cell does not fit. The first go alone, as Arrow is slow to fail on a long column."""
    if len(text) > _LONG:
        pc.cast(text[:8], kind)
    return pc.cast(text, kind).to_numpy(zero_copy_only=False)


def cast_numbers(text: pa.ChunkedArray) -> np.ndarray | None:
    """The values if every cell is empty or a number as programs write it, which is much the quickest to read."""
    try:
        empty = pc.equal(text, _EMPTY)
        return cast_all(pc.if_else(empty, None, text) if pc.any(empty).as_py() else text, pa.float64())
    except pa.ArrowInvalid:
        return None


def parse_numbers(text: pa.ChunkedArray, decimal: str) -> np.ndarray:
    """A float for each trimmed cell; NaN for one that is no number."""
    values = np.full(len(text), np.nan)
    plain = matches(text, rf"^-?{_plain(decimal)}$")
    values[plain] = pc.cast(pc.replace_substring(text.filter(plain), ",", "."), pa.float64()).to_numpy(False)
    rest = ~plain & pc.is_valid(text).to_numpy(False)
    if rest.any():
        values[rest] = _parse_ornate(text.filter(rest), decimal)
    return values


def _parse_ornate(text: pa.ChunkedArray, decimal: str) -> np.ndarray:
    text = pc.utf8_normalize(text, "NFKC")  # full-width digits, no-break spaces
    text = pc.replace_substring_regex(text, "[\N{MINUS SIGN}\N{EN DASH}]", "-")
    text = pc.replace_substring_regex(text, rf"^{_CURRENCY} *-$|^- *{_CURRENCY}$", "0")  # an accountant's zero
    text = pc.replace_substring_regex(text, _ORNAMENT, r"\1\2")
    number = _unsigned(decimal)
    valid = matches(text, rf"^(?:[-+]? ?{number}|{number}-|\({number}\))$")
    sign = np.where(matches(text, r"^[-(]|-$"), -1.0, 1.0)
    digits = pc.replace_substring_regex(text, rf"^[-+(]|[-)]$|[{_OTHER[decimal]}{_GROUP_MARKS}]", "")
    digits = pc.if_else(valid, pc.replace_substring(digits, ",", "."), None)
    return sign * pc.cast(digits, pa.float64()).to_numpy(False)


def without_qualifiers(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """The bare figures of bounds and of the named ends of a scale: "<0.5", "10+" and "10 - Very likely"."""
    return pc.replace_substring_regex(text, _QUALIFIED, r"\1\2")


def with_exponents(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """350K and $1.2M as 350e3 and $1.2e6."""
    if matches(text, rf"\d(?:{'|'.join(MAGNITUDES)})$").any():
        for suffix, exponent in MAGNITUDES.items():
            text = pc.replace_substring_regex(text, rf"(\d){suffix}$", rf"\1e{exponent}")
    return text


def has_magnitudes(text: pa.ChunkedArray) -> bool:
    """Whether the K, M and B after some figures multiply them. In the flat 12B it does not."""
    lettered = text.filter(matches(text, rf"\d(?:{'|'.join(MAGNITUDES)})$"))
    if not len(lettered) or matches(text, r"^\d+[AC-F]$").any():
        return False
    plain = parse_numbers(text, ".")
    if np.isnan(plain).all() or matches(lettered, rf"[.,]|bn|{_CURRENCY}").any():
        return True
    near = np.fmin.reduce(parse_numbers(with_exponents(lettered), ".")) <= 10 * np.nanmax(plain)
    return bool(near or matches(lettered, "[kK]$").sum() > 0.1 * len(text))


def currencies_in(text: pa.ChunkedArray) -> Counter[str]:
    """How many amounts there are in each currency."""
    if cast_numbers(text) is not None or not len(amounts := text.filter(matches(text, _CURRENCY))):
        return Counter()
    amounts = amounts.filter(is_number(with_exponents(amounts)))
    signs = pc.struct_field(pc.extract_regex(amounts, f"(?P<sign>{_CURRENCY})").drop_null(), "sign")
    return Counter(_SIGNS.get(sign, sign).rstrip(".") for sign in signs.to_pylist())


def in_another_currency(text: pa.ChunkedArray, currency: str) -> np.ndarray:
    own = "|".join(rf"\Q{sign}\E" for sign in (currency, *(code for code in _SIGNS if _SIGNS[code] == currency)))
    other = ~matches(text, rf"(?:^|[^A-Z])(?:{own})")
    other[other] = matches(text.filter(other), _CURRENCY)
    return other


def is_number(text: pa.ChunkedArray) -> np.ndarray:
    """Which trimmed cells are numbers with one decimal mark or the other."""
    found = ~np.isnan(parse_numbers(text, "."))
    if not found.all():
        found[~found] = ~np.isnan(parse_numbers(text.filter(~found), ","))
    return found


def decimal_evidence(text: pa.ChunkedArray) -> tuple[str | None, str | None]:
    """The decimal mark that these cells prove; else, if they hold values like 1.234, the likelier mark."""
    point, comma = parse_numbers(text, "."), parse_numbers(text, ",")
    lead = int(np.isnan(comma).sum() - np.isnan(point).sum())
    if lead:
        return "." if lead > 0 else ",", None
    twofold = np.abs(point - comma) > 0
    if not twofold.any():
        return None, None
    # Beside 950, 1.234 is a thousand and more; and three decimals after a comma are rarer than thousands.
    points = matches(text.filter(twofold), r"\.").any()
    return None, "," if points and (np.abs(point[point == comma]) >= 100).any() else "."
