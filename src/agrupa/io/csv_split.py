"""Split delimited UTF-8 text into rows and cells. Arrow's parser does all the splitting."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from agrupa.io.limits import MAX_COLUMNS, check_limit
from agrupa.io.stray_quotes import keep_literal_quotes

_END = "\x1f"  # opens a row that is put after the text, to see whether a quote is still open there
_QUOTED = r'"(?:[^"]|"")*(?:"|\z)'


def split_rows(text: bytes, delimiter: str, padded: bool, width: int) -> tuple[pa.Table, int]:
    """The rows of whole lines, filled up to ``width`` cells or to the longest; and how many lines end in an open quote.

    ``padded`` says that blanks may stand before an opening quote.
    """
    extra = int(delimiter == " ")
    text, width = _without_padding(text, delimiter) if padded or extra else text, width + extra
    text = keep_literal_quotes(text, delimiter)
    with suppress(pa.ArrowInvalid):  # rows of one length can be split on several threads
        table = _read(text + (_END + delimiter * (width - 1) + "\n").encode(), delimiter, width)
        if table[0][-1].as_py() == _END:
            return table.select(range(extra, width))[:-1], 0
    table, odd, n_open = _read_ragged(text, delimiter, width)
    if odd:
        # One very long row must not widen all the others. What stands in for it is too long as well.
        most = max(width, min(max(row.actual_columns for row in odd), 4 * width))
        filled = "".join(
            (
                row.text + delimiter * (most - row.actual_columns)
                if row.actual_columns <= most
                else delimiter.join("x" * most)
            )
            + "\n"
            for row in odd
        )
        is_odd = np.isin(np.arange(len(table) + len(odd)), [row.number - 1 for row in odd])
        for position in range(width, most):
            table = table.append_column(str(position), pa.repeat(pa.scalar("", pa.large_string()), len(table)))
        table = pa.concat_tables([table, _read_ragged(filled.encode(), delimiter, most)[0]])
        table = table.take(np.argsort(np.argsort(is_odd, kind="stable")))
    return table.select(range(extra, table.num_columns)), n_open


def split_head(text: bytes, delimiter: str, padded: bool) -> list[list[str]]:
    """The first rows of a file, each with the cells that it has."""
    extra = int(delimiter == " ")
    table, odd, _ = _read_ragged(_without_padding(text, delimiter) if padded or extra else text, delimiter, 1)
    lengths = np.ones(len(table) + len(odd), int)
    lengths[[row.number - 1 for row in odd]] = [row.actual_columns - extra for row in odd]
    check_limit(width := lengths.max(initial=1), MAX_COLUMNS, "The number of columns")
    columns = split_rows(text, delimiter, padded, int(width))[0].to_pydict().values()
    rows = [list(row[:length]) for row, length in zip(zip(*columns, strict=True), lengths, strict=True)]
    return [[] if row == [""] else row for row in rows]


def _without_padding(text: bytes, delimiter: str) -> bytes:
    """Arrow knows neither padding nor runs of spaces. A run becomes one space, and one opens each row."""
    if delimiter == " ":
        pattern, plain = rf"[ \t]*((?:{_QUOTED}|[^ \t\r\n])[^ \t\r\n]*)[ \t]*|[ \t]+", r" \1"
    else:
        pattern, plain = rf"(?m)(^|\x{ord(delimiter):02x}) *({_QUOTED})", r"\1\2"
    return pc.replace_substring_regex(pa.scalar(text, pa.large_binary()), pattern, plain).as_py()


def _read_ragged(text: bytes, delimiter: str, width: int) -> tuple[pa.Table, list[csv.InvalidRow], int]:
    """The rows of this width, the others, and the number of lines in an open quote."""
    text.decode()  # Arrow cannot report a row that is not UTF-8
    odd: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    # This last row closes any open quote and is too long, so Arrow hands it over with whatever that quote held.
    table = _read(text + f'{_END}"{delimiter * width}\n'.encode(), delimiter, width, set_aside)
    return table, odd[:-1], len(odd[-1].text.encode().splitlines()) - 1


def _read(text: bytes, delimiter: str, width: int, on_odd_row: Any = None) -> pa.Table:
    names = [str(position) for position in range(width)]
    # Two blocks let two threads parse. More would cost a wide table dearly, as each column gets a chunk for each.
    block = len(text) + 1 if on_odd_row else max(len(text) // 2 + 1, 1 << 21)
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=names, block_size=block, use_threads=not on_odd_row),
        csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_row,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
