"""Rows between the names and the data: units, and the questions of a survey.

A row that is not recognised here stays a row of data, which costs no more than a label of -1.
"""

import re

import numpy as np

_SYMBOL = r"[GMkhdcmµμunp]?(?:[mgsltLAVWJNKMBSΩ]|Pa|Hz|mol|[WA]h|bar|eq|cal|Bq|Gy|I?U)"
_WORD = (
    r"(?:deg(?:rees?)?|[°º]) ?[cfk]?|[cfhdy%‰$€£¥]|pp[mbt]|in|ft|mi|oz|mph|rpm|psi|ha|usd|eur|gbp|chf|brl|pct|percent|"
    r"(?:sec|second|min|minute|hr|hour|day|week|month|yr|year|lb|mile|volt|gram|met(?:er|re)|count|point|unit|pc)s?"
)
_ONE = rf"(?:{_SYMBOL}|(?i:{_WORD}))(?:\^?[-⁻]?[1-3¹²³])?"
_UNIT = re.compile(rf"[(\[].*[)\]]|(?:1/)?{_ONE}(?:[/·* ]{_ONE})*")


def count_subheaders(rows: np.ndarray, typed: np.ndarray) -> int:
    """``rows`` are those under the names that hold no figure, and ``typed`` marks the columns of figures."""
    for count, row in enumerate(rows[:2], 1):
        if row[0].startswith('{"ImportId":'):  # the last of the three lines that Qualtrics writes
            return count
    return next(
        (at for at, row in enumerate(rows) if not (_are_units(row, typed) or _are_questions(row, typed))), len(rows)
    )


def _are_units(row: np.ndarray, typed: np.ndarray) -> bool:
    words = [cell for cell in row[typed] if cell.strip("-")]
    units = [word for word in words if _UNIT.fullmatch(word)]
    if not words:
        return set("".join(row)) == {"-"}  # no column has a unit
    unlabelled = all(_UNIT.fullmatch(cell) for cell in row[~typed] if cell.strip("-"))
    return 2 * len(units) >= len(words) if len(set(units)) > 1 else unlabelled and len(units) == len(words)


def _are_questions(row: np.ndarray, typed: np.ndarray) -> bool:
    """No row of data has a different sentence in each column of figures, or mostly questions."""
    words = row[typed]
    if np.count_nonzero(words == "Response") > 1:  # SurveyMonkey's second line
        return True
    if not all(words) or not 1 < len(set(words)) == len(words):
        return False
    asked = 2 * sum(word.endswith("?") and " " in word for word in words) >= len(words)
    return bool(asked or (len(words) > 3 and np.median([len(word.split()) for word in words]) >= 3))
