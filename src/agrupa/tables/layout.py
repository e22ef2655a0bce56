"""Where the table starts among the first rows of a file or a sheet, and what its columns are called."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.tables.limits import MAX_COLUMNS, check_limit
from agrupa.tables.numbers import cast_numbers, is_number, matches
from agrupa.tables.words import count_of, key_of, tidy

HEAD_ROWS = 200
_JUDGED_COLUMNS = 300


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
    return _is_axis(cells[head.typed], below[:, head.typed])


def _is_axis(names: np.ndarray, below: np.ndarray) -> bool:
    """Whether figures name their columns, as years, months or wavelengths do: they run in order, unlike the rest."""
    dated = matches(pa.chunked_array([names], pa.string()), r"^\d+[-/]\d+[-/]\d+")
    if len(names) > 1 and dated.all():
        return not matches(pa.chunked_array([below.ravel()], pa.string()), r"^\d+[-/]\d+[-/]\d+").any()

    def in_order(cells: np.ndarray) -> bool:
        values = cast_numbers(pa.chunked_array([[cell.replace(",", ".") for cell in cells]], pa.string()))
        if values is None or len(values) < 2:
            return False
        steps = np.diff(values)
        years = ((values % 1 == 0) & (values >= 1800) & (values <= 2100)).all()
        even = len(steps) > 1 and np.ptp(steps) <= 0.02 * abs(steps[0])
        return bool(((steps > 0).all() or (steps < 0).all()) and (years or even or len(steps) > 8))

    recurs = (below == names).any(axis=0).mean() > 0.5
    return bool(in_order(names) and not recurs and np.mean([in_order(cells) for cells in below[:30]]) < 0.5)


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
