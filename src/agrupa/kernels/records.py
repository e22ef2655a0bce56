"""Where the rows of delimited text end."""

import numpy as np

from agrupa.kernels.jit import kernel

_QUOTE, _FEED, _RETURN, _SPACE, _TAB = b'"\n\r \t'


@kernel
def whole_rows(text: np.ndarray, delimiter: int, padded: bool, most: int) -> tuple[int, int]:
    """The bytes and the number of the complete rows, ``most`` at most, that the text opens with.

    A quote counts only at the start of a cell (after blanks, if ``padded``), so the one in 5" pipe opens nothing.
    """
    end = rows = at = 0
    while at < len(text) and rows < most:
        byte = text[at]
        at += 1
        if byte > _QUOTE:
            continue
        # A return at the very end may yet be followed by a feed.
        if byte == _FEED or (byte == _RETURN and at < len(text) and text[at] != _FEED):
            end, rows = at, rows + 1
        elif byte == _QUOTE:
            before = at - 2
            while padded and before >= end and text[before] == _SPACE and delimiter != _SPACE:
                before -= 1
            if before < end or text[before] == delimiter or (delimiter == _SPACE and text[before] == _TAB):
                at = _past_quotes(text, at)
    return end, rows


@kernel
def _past_quotes(text: np.ndarray, at: int) -> int:
    while at < len(text):
        at += 1
        if text[at - 1] == _QUOTE:
            if at == len(text) or text[at] != _QUOTE:
                break
            at += 1
    return at
