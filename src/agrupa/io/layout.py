"""Where the table starts among the first rows of a file or a sheet, and what its columns are called."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.cells import key_of, tidy
from agrupa.io.limits import MAX_COLUMNS, check_limit
from agrupa.io.numbers import is_number, matches, parse_numbers
from agrupa.messages import count_of

HEAD_ROWS = 200
_JUDGED_COLUMNS = 300
_FOOTNOTE = re.compile(r"(sources?|notes?|fontes?|notas?|fuentes?|quellen?|hinweis|stand|exported) ?:|©|[#*]+ \D", re.I)


@dataclass(frozen=True)
class Layout:
    header: int | None  # the row of names, counted from 0
    start: int  # the first row of data

    def notes(self) -> list[str]:
        above = self.start if self.header is None else self.header
        notes = [f"Skipped {count_of(above, 'line')} above the table (--header)."] if above else []
        if self.header is None:
            notes.append("The table has no header, so its columns are named column_1, column_2, ... (--header).")
        elif self.start > self.header + 1:
            notes.append(f"Skipped line {self.start}, which holds units (--header).")
        return notes


class _Head:
    """For each cell of the first rows, whether it is filled, and whether with a figure or a word."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        width = min(max(map(len, rows)), _JUDGED_COLUMNS)
        self.text = np.array([[*map(str.strip, row[:width]), *[""] * (width - len(row))] for row in rows], dtype=object)
        cells = tidy(pa.chunked_array([self.text.ravel()], pa.large_string()))
        self.filled = self.text != ""
        self.figure = (is_number(cells) | matches(cells, r"^\d+[-/.:]\d+[-/.:]\d")).reshape(self.text.shape)
        self.word = pc.is_valid(cells).to_numpy(False).reshape(self.text.shape) & ~self.figure
        self.counts = self.filled.sum(axis=1)
        used = np.flatnonzero(self.counts)
        body = used[len(used) // 2 :] if len(used) > 10 else used[-max(len(used) - 2, 1) :]
        self.typed = self.figure[body].sum(axis=0) > self.word[body].sum(axis=0)  # the columns of figures
        usual = np.quantile(self.counts[body], 0.75, method="higher")
        self.wide = self.counts >= max(0.6 * usual, min(usual, 2))
        if usual == 2:  # a column of names and one of values, under a header that leaves the first unnamed
            self.wide |= self.word[:, -1] & self.typed[-1]
        self.wordy = self.word[:, self.typed].sum(axis=1) > self.figure[:, self.typed].sum(axis=1)

    def distinct(self, row: int) -> int:
        return len(set(self.text[row]) - {""})


def find_layout(rows: Sequence[Sequence[str]], header: int | None) -> Layout:
    """``header`` is the user's line number, if any. At least one of the rows must hold something."""
    check_limit(max(map(len, rows)), MAX_COLUMNS, "The number of columns")
    if header is not None:
        if header > len(rows):
            raise ValueError(f"There is no line {header} to take the header from.")
        return Layout(header - 1 if header else None, header)
    head = _Head(rows)
    names = _row_of_words(head)
    if names is not None:
        return Layout(names, names + 1 + _holds_units(head, names + 1))
    first = int(np.argmax(head.wide))
    if _holds_names(head, first):
        return Layout(first, first + 1)
    # Without a header to go by, a sparse row that holds a figure is data, not a title.
    while first and head.figure[first - 1].any():
        first -= 1
    return Layout(None, first)


def _row_of_words(head: _Head) -> int | None:
    """The fullest row with words where the columns hold figures, before the data get under way."""
    best = None
    run: list[int] = []  # the rows of data since the last empty line
    for row in range(len(head.text)):
        if not head.counts[row]:
            run = []
        elif head.wide[row] and not head.wordy[row]:
            run.append(row)
            if len(run) > 4:
                break
        elif head.wide[row] and all(head.counts[above] < head.counts[row] for above in run):
            # Details of an export can be as wide as the table, but an empty line then sets them off.
            set_off = not head.counts[row - 1] and not head.figure[row].any()
            if best is None or head.distinct(row) + set_off > head.distinct(best):
                best = row
    return best


def _holds_units(head: _Head, row: int) -> bool:
    if row >= len(head.text) - 1 or head.figure[row].any():
        return False
    if not head.wordy[row]:
        return set("".join(head.text[row])) == {"-"}  # no column has a unit
    words = head.text[row][head.word[row]]
    bracketed = all(word[0] in "([" for word in words)
    unlabelled = not head.word[row, ~head.typed].any() and max(map(len, words)) <= 12
    several = len(set(head.text[row][head.word[row] & head.typed])) > 1 and np.median([*map(len, words)]) <= 4
    return bool(bracketed or unlabelled or several)


def _holds_names(head: _Head, row: int) -> bool:
    """Whether a row is a header though words over figures do not show it."""
    cells, below = head.text[row], head.text[row + 1 :]
    if not head.typed.any() or not len(below):
        return bool((below == cells).any(axis=0)[head.filled[row]].mean() <= 0.5 and not head.figure[row].all())
    if (head.word[row] & head.typed).any():
        return head.distinct(row) == head.counts[row]
    if not head.filled[row, 0] and len(set(below[:, 0]) - {""}) == np.count_nonzero(head.counts[row + 1 :]):
        return head.distinct(row) == head.counts[row]  # an empty corner over the names of the rows
    labelled = bool((head.word[row] & ~(below == cells).any(axis=0)).any())
    return _is_axis(head.text[row:, head.typed][head.counts[row:] > 0], labelled)


def _is_axis(cells: np.ndarray, labelled: bool) -> bool:
    """Whether the first row's figures are names, as years or wavelengths are: they run in order, unlike the rest.

    ``labelled`` says that the row also has a word which its column does not repeat.
    """
    text = pa.chunked_array([cells.ravel()], pa.string())
    dated = matches(text, r"^\d+[-/]\d+[-/]\d+").reshape(cells.shape)
    if dated[0].all():
        return not dated[1:].any()
    values = np.fmin(parse_numbers(text, "."), parse_numbers(text, ",")).reshape(cells.shape)
    names, below, steps = values[0], values[1:], np.diff(values, axis=1)
    in_order = (steps > 0).all(axis=1) | (steps < 0).all(axis=1)
    if not (len(below) and in_order[0]):
        return False
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    outside = np.abs(names - (low + high) / 2) > high - low
    too_round = (names % 1 == 0) & (np.mean(below % 1 == 0, axis=0) < 0.3)
    years = ((names % 1 == 0) & (names >= 1800) & (names <= 2100)).all()
    if np.mean(outside | too_round) > 0.7 and (years or (len(names) > 2 and len(below) > 4)):
        return True
    even = len(names) > 2 and np.ptp(steps[0]) <= 0.02 * abs(steps[0, 0])
    if even and labelled and names[0] in (0, 1) and steps[0, 0] == 1:  # numbered questions
        return True
    recurs = (below == names).any(axis=0).mean() > 0.5
    return bool((years or even or len(names) > 9) and not recurs and in_order[1:].mean() < 0.5)


def closing_marks(rows_upwards: Iterable[Sequence[object]]) -> list[bool | None]:
    """From the last row upwards, whether each opens a note; None for the row of data that ends the search."""
    marks: list[bool | None] = []
    for row in islice(rows_upwards, HEAD_ROWS):
        filled = [str(cell).strip() for cell in row if cell is not None and str(cell).strip()]
        marks.append(bool(len(filled) <= 2 and filled and _FOOTNOTE.match(filled[0])))
        if not marks[-1] and (len(filled) > 1 or len(row) == 1):
            return [*marks, None]
    return marks


def count_footnotes(marks: Iterable[bool | None], n_rows: int) -> tuple[int, list[str]]:
    """How many of the last rows are notes, and a sentence about them if there are any."""
    closing = takewhile(lambda mark: mark is not None, islice(marks, max(min(n_rows, HEAD_ROWS) - 1, 0)))
    count = max((place for place, mark in enumerate(closing, 1) if mark), default=0)
    return count, [f"Skipped {count_of(count, 'line')} of notes below the table."] if count else []


def column_names(typed: Iterable[object]) -> list[str]:
    """Trimmed names, with one made up for an unnamed column, and a number added to one that repeats."""
    names = [" ".join(unicodedata.normalize("NFC", str(name)).split()) for name in typed]
    names = [name or f"column_{position}" for position, name in enumerate(names, 1)]
    given = {key_of(name) for name in names}
    seen: set[str] = set()
    for position, name in enumerate(names):
        number = 2
        while names[position] in seen or (names[position] != name and key_of(names[position]) in given):
            names[position], number = f"{name}_{number}", number + 1
        seen.add(names[position])
    return names
