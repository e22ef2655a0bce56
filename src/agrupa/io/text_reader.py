"""A text file to blocks of cells, each kept as it was typed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from agrupa.io.csv_split import split_rows
from agrupa.io.input_file import InputFile
from agrupa.io.layout import column_names
from agrupa.io.limits import MAX_CELL_BYTES, MAX_ROW_BYTES, check_limit
from agrupa.io.skipped import Closing, Lines, closing_rows, find_footnotes, line_notes
from agrupa.io.source import Access, ReadOptions, Source
from agrupa.io.text_layout import TextLayout, decoding, find_text_layout
from agrupa.io.text_rows import Rows, check_cells, data_rows, first_lines, is_blank
from agrupa.kernels import blocks

_CELL_BYTES, _ROW_BYTES = 12, 24  # in memory, beside the text itself


class Span(NamedTuple):
    """Whole rows, by their place in the file as UTF-8."""

    start: int
    size: int  # -1 for all that follow
    above: int  # lines


class _Outline(NamedTuple):
    span: Span
    n_rows: int
    filled: list[int]  # the columns that have a name or a cell
    closing: list[Closing]
    noted: dict[str, Lines]
    table: pa.Table | None


def open_text(file: InputFile, options: ReadOptions, access: Access) -> Source:
    """The pass that counts the rows also meets any that cannot be parsed, before time is spent on the others."""
    with file.open() as content:
        layout = find_text_layout(content, options)
        if b'"' in (above := "".join(layout.above).encode()):  # a title or a name can open a stray quote too
            heading = split_rows(above, layout.dialect.delimiter, layout.padded, len(layout.names))[0]
            check_cells(heading, first_lines(heading, above, 0), layout)
    with file.open() as content:
        size = content.seek(int(min(access.limit + 1, 1 << 62))) if file.compression else file.size
    reader = _Reader(file, layout)
    held = size * (1 + (_CELL_BYTES * len(layout.names) + _ROW_BYTES) / layout.row_bytes) <= access.limit
    outlines = access.blocks([], iter).call(partial(reader.outlines, held))
    kept, counts = sorted({at for own in outlines for at in own.filled}), [own.n_rows for own in outlines]
    n_notes, below = find_footnotes((row for own in outlines[::-1] for row in own.closing), sum(counts))
    noted = {what: sum((own.noted[what] for own in outlines), Lines()) for what in outlines[0].noted}
    ends = np.minimum(np.cumsum(counts), sum(counts) - n_notes)
    if held:
        whole = pa.concat_tables(own.table for own in outlines)[: ends[-1]]
        cells = blocks.one_block(reader.cells(whole.combine_chunks(), kept))
    elif reader.seekable:
        cells = access.blocks([own.span for own in outlines], partial(reader.read, kept))
        cells = cells.with_lengths(np.diff(ends, prepend=0).tolist())
    else:
        cells = access.blocks([outlines[0].span._replace(size=-1)], partial(reader.read, kept))
        cells = cells.with_lengths([int(ends[-1])])
    header = pd.DataFrame(columns=column_names(layout.names[at] for at in kept), dtype="str")
    notes = layout.notes + line_notes(noted | below)
    return Source(cells, header, sum(own.span.size for own in outlines), dialect=layout.dialect, notes=notes)


@dataclass(frozen=True)
class _Reader:
    file: InputFile
    layout: TextLayout

    @property
    def seekable(self) -> bool:
        return self.layout.dialect.encoding.startswith("utf-8") and not self.file.compression

    def outlines(self, hold: bool) -> list[_Outline]:
        above, names, found = self.layout.above, self.layout.names, []
        start = len("".join(above).encode()) + 3 * (self.layout.dialect.encoding == "utf-8-sig")
        for span, (table, lines, noted) in self._tables(Span(start, -1, len(above)), numbered=True):
            filled = [at for at, name in enumerate(names) if name.strip() or not is_blank(table[at]).all()]
            upwards = reversed(range(len(table)))
            closing = closing_rows((int(lines[row]), [table[at][row].as_py() for at in filled]) for row in upwards)
            found.append(_Outline(span, len(table), filled, closing, noted, table if hold else None))
        return found

    def read(self, kept: list[int], span: Span) -> Iterator[pd.DataFrame]:
        return (self.cells(rows.table, kept) for _, rows in self._tables(span, numbered=False))

    def cells(self, table: pa.Table, kept: list[int]) -> pd.DataFrame:
        return table.select(kept).to_pandas().set_axis(column_names(self.layout.names[at] for at in kept), axis=1)

    def _tables(self, span: Span, numbered: bool) -> Iterator[tuple[Span, Rows]]:
        """Unless they are ``numbered``, which the first pass alone needs, each row counts as one line."""
        encoding = self.layout.dialect.encoding
        with self.file.open() as content, decoding(encoding):
            if encoding.startswith("utf-8"):
                content.seek(span.start)
            else:
                content = pa.transcoding_input_stream(pa.input_stream(content, None), encoding, "utf-8")
                content.read(span.start)
            yield from self._split(content, span, numbered)

    def _split(self, content: IO[bytes], span: Span, numbered: bool) -> Iterator[tuple[Span, Rows]]:
        """A span of known size is one table. Otherwise the text is cut at line ends, where no quote is open."""
        (start, _, above), layout, text, ended = span, self.layout, b"", False
        # Cells take several times the room of their text, so short ones are limited by their number.
        size = int(min(blocks.BLOCK_BYTES / 2, blocks.rows_in_a_block(len(layout.names)) * layout.row_bytes)) + 1
        while not ended:
            text += (more := content.read(max(size, len(text)) if span.size < 0 else span.size))
            ended = span.size >= 0 or not more
            # A return at the very end may yet be followed by a feed.
            end = len(text) if ended else max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1
            lines = text[:end] if not end or text[end - 1] in b"\r\n" else text + b"\n"
            table, n_open = split_rows(lines, layout.dialect.delimiter, layout.padded, len(layout.names))
            starts = first_lines(table, lines if numbered else b"", n_open) + above
            if n_open and (ended or len(text) > MAX_ROW_BYTES):
                raise ValueError(f"Line {starts[-1]} opens a quote that is never closed.")
            end -= sum(map(len, lines.splitlines(keepends=True)[-n_open:])) if n_open else 0
            check_limit(0 if end or len(text) <= MAX_ROW_BYTES else len(text), MAX_CELL_BYTES, "The length of a cell")
            yield Span(start, end, above), data_rows(table, starts, layout)
            start, above, text = start + end, int(starts[-1]) - 1, text[end:]
            pa.default_memory_pool().release_unused()  # Arrow would keep hundreds of megabytes for later
