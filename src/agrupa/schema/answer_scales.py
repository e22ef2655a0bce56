"""Answers in words that have an order: yes and no, rating scales and bands."""

import re
from collections.abc import Sequence

import numpy as np

YES_NO = {
    **dict.fromkeys(("0", "no", "n", "false", "f", "off", "não", "nao", "falso", "nein", "falsch", "non", "faux"), 0),
    **dict.fromkeys(("1", "yes", "y", "true", "t", "on", "sim", "s", "sí", "si", "ja", "j", "wahr", "oui", "vrai"), 1),
    **dict.fromkeys(("verdadeiro", "verdadero"), 1),
}
TICKS = frozenset(
    ("x", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}", "yes", "y", "checked", "selected", "sim", "ja", "oui")
)

_SCALES = (
    "none|very low|low|medium|moderate|normal|high|very high",
    "xxs|xs|s|m|l|xl|xxl|xxxl",
    "tiny|small|medium|large|big|extra large",
    "never|almost never|rarely|seldom|occasionally|sometimes|often|frequently|usually|very often|almost always|always",
    "never|yearly|quarterly|monthly|weekly|daily",
    "terrible|very poor|very bad|poor|bad|below average|fair|average|above average|good|very good|excellent",
    "none|mild|moderate|severe",
    "bronze|silver|gold|platinum|diamond",
)
# From weak to strong. With any adjective and its opposite, these spell most rating scales.
_DEGREES = (
    "not at all", "not very", "not so", "a little", "slightly", "somewhat", "fairly", "moderately", "", "mostly",
    "quite", "very", "strongly", "extremely", "totally", "completely",
)  # fmt: skip
_RATING = re.compile(rf"(?:({'|'.join(filter(None, _DEGREES))})(?: |$))?(dis|un|not )?(\w*)")
_MIDDLE = re.compile(r"neutral|undecided|neither(?: \w+ n?or \w+)?")
_BAND = re.compile(r"(<|under |less than )?[>=$€£ ]*(\d+)(?: ?(?:-|\N{EN DASH}|to) ?\D?\d+)?\D*")
_NO_ANSWER = re.compile(
    r"(?:i )?(?:do not|don\W?t) know|(?:i )?(?:prefer|rather) not.*|not (?:applicable|sure|stated|answered)|"
    r"no (?:answer|opinion|response)|does not apply|unsure|unknown|refused|declined|missing"
)


def answers_among(codes: np.ndarray, keys: Sequence[str]) -> list[str]:
    """The values that say what kind a column is: not "don't know", nor a typing slip or a second line of the header."""
    counts = np.bincount(codes[codes >= 0], minlength=len(keys))
    stray = counts <= max(1, int(counts.sum()) // 1000)
    stray &= counts[stray].sum() <= 0.04 * counts.sum()
    return [key for key, rare in zip(keys, stray, strict=True) if not rare and not _NO_ANSWER.fullmatch(key)]


def order_of_answers(codes: np.ndarray, keys: Sequence[str]) -> list[str] | None:
    """The natural order of the usual answers, with each rare one that has a place in it."""
    order = _natural_order(answers_among(codes, keys))
    for key in keys:
        if order and key not in order and not _NO_ANSWER.fullmatch(key):
            order = _natural_order([*order, key]) or order
    return order


def _natural_order(keys: Sequence[str]) -> list[str] | None:
    for ranks in (_listed_ranks(keys), _rating_ranks(keys), _band_ranks(keys)):
        if ranks and len(set(ranks)) == len(keys):
            return [key for _, key in sorted(zip(ranks, keys, strict=True))]
    return None


def _listed_ranks(keys: Sequence[str]) -> list[int]:
    scales = (scale.split("|") for scale in _SCALES)
    return next(([*map(words.index, keys)] for words in scales if set(keys) <= set(words)), [])


def _rating_ranks(keys: Sequence[str]) -> list[int]:
    """Degrees of one quality, such as very unlikely, neutral and somewhat likely."""
    ranks, qualities = [], set()
    for key in keys:
        if _MIDDLE.fullmatch(key):
            ranks.append(0)
        elif rating := _RATING.fullmatch(key):
            degree = 1 + _DEGREES.index(rating[1] or "")
            denied = (rating[1] or "").startswith("not")
            ranks.append(degree - 2 * len(_DEGREES) if denied else -degree if rating[2] else degree)
            qualities.add(rating[3])
        else:
            return []
    return ranks if len(qualities - {""}) <= 1 else []


def _band_ranks(keys: Sequence[str]) -> list[int]:
    """Bands such as 18-24 and 65+, and numbered answers such as "1 - Poor"."""
    if not any(re.search(r"\d ?(\+|(-|\N{EN DASH}|to) ?\D?\d)", key) for key in keys):
        # Where every answer has a number and a name, the numbers may be mere codes.
        named = [key for key in keys if not key.isdigit()]
        if not 0 < len(named) < len(keys) or not all(re.match(r"\d+ ?[-\N{EN DASH}=:( ] ?\w\w", key) for key in named):
            return []
    return [2 * int(band[2]) - bool(band[1]) for band in map(_BAND.fullmatch, keys) if band]
