"""A large text file, cut between rows into pieces that are parsed as a small file is."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from agrupa.kernels import blocks
from agrupa.kernels.jit import frozen
from agrupa.kernels.records import whole_rows
from agrupa.tables.encoding import decoding
from agrupa.tables.parsing import unclosed_quote
from agrupa.tables.stored import Stored
from agrupa.tables.text_file import TextPlan

_PIECES_IN_A_SPAN = 8
_LONGEST_ROW = 1 << 26


class Span(NamedTuple):
    """Whole rows, by their place in the bytes."""

    start: int
    stop: int | None
    above: int  # lines


@dataclass(frozen=True)
class TextBlocks:
    stored: Stored
    plan: TextPlan

    def spans(self, several: bool) -> list[Span]:
        """One span for all rows; or, for workers to share, several if the file can be entered midway."""
        # In Latin-1 a character is a byte.
        with self._open() as file, io.TextIOWrapper(file, "latin-1", newline="") as text:
            whole = Span(sum(map(len, islice(text, self.plan.skipped))), None, self.plan.skipped)
        if not several or self.stored.packed or self._recoded:
            return [whole]
        with self._open() as file:
            firsts = [span for span, _ in islice(self._pieces(file, whole), 0, None, _PIECES_IN_A_SPAN)] or [whole]
        stops = [*(span.start for span in firsts[1:]), None]
        return [span._replace(stop=stop) for span, stop in zip(firsts, stops, strict=True)]

    def tables(self, span: Span) -> Iterator[pa.Table]:
        encoding = "utf-8" if self._recoded else self.plan.dialect.encoding.removesuffix("-sig")
        with self._open() as file:
            for place, piece in self._pieces(file, span):
                pa.default_memory_pool().release_unused()  # Arrow would keep hundreds of megabytes for later
                yield self.plan.parse(piece, encoding, 0, place.above)

    def cells(self, kept: list[int], span: Span) -> Iterator[pd.DataFrame]:
        return (self.plan.cells(table, kept) for table in self.tables(span))

    @property
    def _recoded(self) -> bool:
        """Whether the bytes of quotes and line ends can be parts of other characters."""
        return self.plan.dialect.encoding.startswith(("utf-16", "utf-32", "utf-7", "iso2022", "hz", "cp037", "cp500"))

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        encoding = self.plan.dialect.encoding
        with self.stored.open() as file, decoding(encoding):
            if self._recoded:
                yield pa.transcoding_input_stream(pa.input_stream(file), encoding, "utf-8")
            else:
                yield file

    def _pieces(self, file: IO[bytes], span: Span) -> Iterator[tuple[Span, bytearray]]:
        start, stop, above = span
        if self._recoded:
            file.read(start)
        else:
            file.seek(start)
        # Cells take several times the room of their text, so short ones are limited by their number.
        size, most = blocks.BLOCK_BYTES // 2, blocks.rows_in_a_block(len(self.plan.names))
        rest, end, delimiter = bytearray(), 0, ord(self.plan.dialect.delimiter)
        while True:
            wanted = max(size - len(rest), 1) if end else size
            more = file.read(wanted if stop is None else min(wanted, stop - start - len(rest)))
            rest += more
            end, rows = whole_rows(frozen(np.frombuffer(rest, np.uint8)), delimiter, self.plan.padded, most)
            if end:
                piece, rest = rest, rest[end:]
                del piece[end:]  # in place, where a slice would copy it
                yield Span(start, start + end, above), piece
                start, above = start + end, above + rows
            elif len(rest) > _LONGEST_ROW:
                raise unclosed_quote(above + 1)
            elif not more:
                break
        if rest:
            yield Span(start, stop, above), rest
