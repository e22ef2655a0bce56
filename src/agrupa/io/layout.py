"""Where the table starts among the first rows of a file or a sheet, and what its columns are called."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.cells import key_of, tidy
from agrupa.io.limits import MAX_COLUMNS, check_limit
from agrupa.io.numbers import is_number, matches, parse_numbers, without_qualifiers
from agrupa.io.skipped import Lines, line_notes
from agrupa.io.subheader import count_subheaders

HEAD_ROWS = 200
_JUDGED_COLUMNS = 300
_COMMENT = re.compile(r"(#+|%+|//)(\s|$)")


@dataclass(frozen=True)
class Layout:
    header: int | None  # the row of names, counted from 0
    start: int  # the first row of data
    typed: list[int]  # the columns of figures

    def notes(self, lines: Sequence[int]) -> list[str]:
        """``lines`` has the number of the line on which each row starts."""
        above, below = (self.start, self.start) if self.header is None else (self.header, self.header + 1)
        skipped = {
            "Skipped {} above the table (--header).": Lines.of(range(1, lines[above])),
            "Skipped {} of units or questions under the names (--header).": Lines.of(
                range(lines[below], lines[self.start])
            ),
        }
        unnamed = "The table has no header, so its columns are named column_1, column_2, ... (--header)."
        return line_notes(skipped) + [unnamed] * (self.header is None)

    def headings(self, rows: Sequence[Sequence[str]]) -> list[list[str]]:
        """The rows that come again where files were joined or pages printed, if no row of data could equal them."""
        own = [] if self.header is None else [[cell.strip() for cell in row] for row in rows[self.header : self.start]]
        return [row for row in own if any(map(str.isalpha, "".join(row))) and (self.typed or sum(map(bool, row)) > 1)]


class _Head:
    """For each cell of the first rows, whether it is filled, and whether with a figure or a word."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        width = min(max(map(len, rows)), _JUDGED_COLUMNS)
        self.text = np.array([[*map(str.strip, row[:width]), *[""] * (width - len(row))] for row in rows], dtype=object)
        cells = tidy(pa.chunked_array([self.text.ravel()], pa.large_string()))
        self.filled = self.text != ""
        bare = pc.replace_substring_regex(cells, "^[<>≤≥]=? *", "")  # not 65+, which is more often a name
        self.figure = (is_number(bare) | matches(cells, r"^\d+[-/.:]\d+[-/.:]\d")).reshape(self.text.shape)
        self.word = pc.is_valid(cells).to_numpy(False).reshape(self.text.shape) & ~self.figure
        self.counts = self.filled.sum(axis=1)
        used = np.flatnonzero(self.counts)
        body = used[len(used) // 2 :] if len(used) > 10 else used[-max(len(used) - 2, 1) :]
        self.typed = self.figure[body].sum(axis=0) > self.word[body].sum(axis=0)  # the columns of figures
        usual = np.quantile(self.counts[body], 0.75, method="higher")
        self.wide = self.counts >= max(0.6 * usual, min(usual, 2))
        if usual == 2:  # a column of names and one of values, under a header that leaves the first unnamed
            self.wide |= self.word[:, -1] & self.typed[-1]
        self.corner = int(np.argmax(self.filled[body].any(axis=0)))
        # A cell belongs to the data if, its digits aside, it is spelled like most of its column: S0, 3.2 or 5 kg.
        shapes = pc.replace_substring_regex(pc.fill_null(cells, ""), r"^-?\d+|\d+", "9")
        codes = pc.dictionary_encode(shapes).combine_chunks().indices.to_numpy().reshape(self.text.shape)
        common = codes == np.sort(codes[body], axis=0)[len(body) // 2]
        belongs = common & (common[body].mean(axis=0) > 0.5) & matches(shapes, "9.|.9").reshape(self.text.shape)
        words = self.word & self.typed
        self.like_data = belongs.any(axis=1) & (
            3 * belongs.sum(axis=1) >= [len(set(row[own])) for row, own in zip(self.text, words, strict=True)]
        )
        self.wordy = (words.sum(axis=1) > self.figure[:, self.typed].sum(axis=1)) & ~self.like_data
        # Where the only figures are an index without a name, the header is known by words that never recur.
        first, others = used[0], slice(self.corner + 1, None)
        if np.flatnonzero(self.typed).tolist() == [self.corner] and not self.filled[first, self.corner]:
            fresh = self.word[first, others] & (self.text[first + 1 :, others] != self.text[first, others]).all(axis=0)
            if fresh.size and fresh.all() and not self.like_data[first]:
                self.wide[first] = self.wordy[first] = True
        marked = np.array([bool(_COMMENT.match(cell)) for cell in self.text[:, 0]])
        self.comment = np.logical_and.accumulate(marked | (self.counts == 0)) & marked & ~marked[used].all()
        self.wide &= ~self.comment | self.wordy | ~self.figure.any(axis=1)

    def distinct(self, row: int) -> int:
        return len(set(self.text[row]) - {""})

    def merit(self, row: int) -> float:
        """About how many columns the row would name. A header may leave the corner empty."""
        if self.comment[row]:
            return min(self.distinct(row), self.counts[~self.comment].max()) - 0.5
        return self.distinct(row) + (not self.filled[row, self.corner]) - int(self.figure[row].any())


def find_layout(rows: Sequence[Sequence[str]], header: int | None) -> Layout:
    """``header`` is the user's choice of row, from 1, if any. At least one of the rows must hold something."""
    check_limit(max(map(len, rows)), MAX_COLUMNS, "The number of columns")
    head = _Head(rows)
    typed = np.flatnonzero(head.typed).tolist()
    if header is not None:
        if header > len(rows):
            raise ValueError(f"There is no line {header} to take the header from.")
        return Layout(header - 1 if header else None, header, typed)
    names, first = _row_of_words(head), int(np.argmax(head.wide))
    if names is None and not _holds_names(head, first):
        # Without a header to go by, a sparse row that holds a figure is data, not a title.
        while first and (head.figure[first - 1].any() or head.like_data[first - 1]) and not head.comment[first - 1]:
            first -= 1
        return Layout(None, first, typed)
    start = 1 + (first if names is None else names)
    data = (head.figure & head.typed).any(axis=1) | head.like_data
    stop = next((row for row in range(start, len(rows) - 1) if data[row]), len(rows) - 1)
    return Layout(start - 1, start + count_subheaders(head.text[start:stop], head.typed), typed)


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
            if best is None or head.merit(row) + set_off > head.merit(best):
                best = row
    return best


def _holds_names(head: _Head, row: int) -> bool:
    """Whether a row is a header though words over figures do not show it."""
    cells, below = head.text[row], head.text[row + 1 :]
    if not head.typed.any() or not len(below):
        copies = (below == cells).all(axis=1)
        if head.distinct(row) > 2 and copies.sum() < 0.2 * len(below):  # the header may be repeated
            below = below[~copies]
        recurs = (below == cells).any(axis=0)[head.filled[row]].mean() > 0.5
        return not (recurs or head.figure[row].all() or (len(below) and head.like_data[row]))
    if (head.word[row] & head.typed).any():
        # Beside figures like those below, a word is an odd cell. Beside years, it is a name.
        figures = head.text[row:, head.figure[row] & head.typed][head.counts[row:] > 0]
        bands = all(cell[0] in "<>≤≥" for cell in figures[0])  # or no figures at all
        unlike = not head.like_data[row] and (bands or _stand_out(_values(figures)))
        return head.distinct(row) == head.counts[row] and (unlike or (not bands and _is_axis(figures, labelled=True)))
    if not head.filled[row, 0] and len(set(below[:, 0]) - {""}) == np.count_nonzero(head.counts[row + 1 :]):
        return head.distinct(row) == head.counts[row]  # an empty corner over the names of the rows
    labelled = bool((head.word[row] & ~(below == cells).any(axis=0)).any())
    return _is_axis(head.text[row:, head.typed][head.counts[row:] > 0], labelled)


def _values(cells: np.ndarray) -> np.ndarray:
    text = without_qualifiers(pa.chunked_array([cells.ravel()], pa.string()))
    return np.fmin(parse_numbers(text, "."), parse_numbers(text, ",")).reshape(cells.shape)


def _stand_out(values: np.ndarray) -> bool:
    """Whether the first row's figures lie far outside their columns, or are whole among fractions."""
    names, below = values[0], values[1:]
    low, high = np.fmin.reduce(below, initial=np.nan), np.fmax.reduce(below, initial=np.nan)
    outside = np.abs(names - (low + high) / 2) > high - low
    too_round = (names % 1 == 0) & (np.sum(below % 1 == 0, axis=0) < 0.3 * len(below))
    return bool(np.mean(outside | too_round) > 0.7)


def _is_axis(cells: np.ndarray, labelled: bool) -> bool:
    """Whether the first row's figures are names, as years or wavelengths are: they run in order, unlike the rest.

    ``labelled`` says that the row also has a word which its column does not repeat.
    """
    text = pa.chunked_array([cells.ravel()], pa.string())
    dated = matches(text, r"^\d+[-/]\d+[-/]\d+").reshape(cells.shape)
    if dated[0].all():
        return not dated[1:].any()
    values = _values(cells)
    names, below, steps = values[0], values[1:], np.diff(values, axis=1)
    in_order = (steps > 0).all(axis=1) | (steps < 0).all(axis=1)
    if not (len(below) and in_order[0]):
        return False
    years = ((names % 1 == 0) & (names >= 1800) & (names <= 2100)).all()
    if _stand_out(values) and (years or (len(names) > 2 and len(below) > 4)):
        return True
    even = len(names) > 2 and np.ptp(steps[0]) <= 0.02 * abs(steps[0, 0])
    if even and labelled and names[0] in (0, 1) and steps[0, 0] == 1:  # numbered questions
        return True
    recurs = (below == names).any(axis=0).mean() > 0.5
    return bool((years or even or len(names) > 9) and not recurs and in_order[1:].mean() < 0.5)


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
