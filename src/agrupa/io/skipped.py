"""The lines of a file or a sheet that are not rows of the table, and the notes that account for them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

EMPTY = "Skipped {} with no filled cell."
REPEATED = "Skipped {} where the header is repeated."
_BELOW = "Skipped {} of notes below the table."

_MOST_RUNS, _MOST_FOOTNOTES = 10, 200
_FOOTNOTE = re.compile(r"(sources?|notes?|fontes?|notas?|fuentes?|quellen?|hinweis|stand|exported) ?:|©|[#*]+ \D", re.I)

type Closing = tuple[int, bool | None]  # a row's line, and whether it opens a note; None if it is data


@dataclass(frozen=True)
class Lines:
    """A count of lines, with the numbers of the first ones."""

    count: int = 0
    runs: tuple[tuple[int, int], ...] = ()  # each from its first line to its last

    @classmethod
    def of(cls, numbers: Sequence[int] | np.ndarray) -> Lines:
        numbers = np.asarray(numbers)
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1)[:_MOST_RUNS] + 1)[:_MOST_RUNS]
        return cls(len(numbers), tuple((int(run[0]), int(run[-1])) for run in runs if len(run)))

    def __add__(self, below: Lines) -> Lines:
        runs = self.runs + below.runs
        if self.runs and below.runs and self.runs[-1][1] + 1 == below.runs[0][0]:
            runs = (*self.runs[:-1], (self.runs[-1][0], below.runs[0][1]), *below.runs[1:])
        return Lines(self.count + below.count, runs[:_MOST_RUNS])

    def __str__(self) -> str:
        listed = ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in self.runs)
        more = self.count - sum(last - first + 1 for first, last in self.runs)
        return f"line {listed}" if self.count == 1 else f"lines {listed}" + f" and {more:,} more" * (more > 0)


def line_notes(lines: Mapping[str, Lines]) -> list[str]:
    """Each key is a sentence with a place for its lines."""
    return [sentence.format(own) for sentence, own in lines.items() if own.count]


def closing_rows(rows_upwards: Iterable[tuple[int, Sequence[object]]]) -> list[Closing]:
    """From the last row upwards, as far as the first that can only be data. Each row comes with its line."""
    found: list[Closing] = []
    for line, row in islice(rows_upwards, _MOST_FOOTNOTES):
        first, *others = ["" if cell is None else str(cell) for cell in row] or [""]
        first, filled = first.strip(), [cell for cell in others if cell.strip()]
        opens = bool(_FOOTNOTE.match(first))
        # A note fills one cell, unless its own commas have split it or it is a label beside a value.
        split = len(filled) < max(len(others), 2) and (first.endswith(":") or all(cell[0] == " " for cell in filled))
        if not (others and any(map(str.isalpha, first)) and (not filled or (opens and split))):
            return [*found, (line, None)]
        found.append((line, opens))
    return found


def find_footnotes(closing: Iterable[Closing], n_rows: int) -> tuple[int, dict[str, Lines]]:
    """How many of the last rows are notes, and their lines."""
    rows = [*takewhile(lambda row: row[1] is not None, islice(closing, max(min(n_rows, _MOST_FOOTNOTES) - 1, 0)))]
    count = max((place for place, (_, opens) in enumerate(rows, 1) if opens), default=0)
    return count, {_BELOW: Lines.of(sorted(line for line, _ in rows[:count]))}
