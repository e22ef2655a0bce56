"""The encoding of a text file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

import chardet

_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "cp949")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", *_CODE_PAGES)
_LIKE_CP1252, _TELLING_LETTERS = ("cp1250", "cp1254"), 3
_OTHER_ALPHABETS = ("cp1251", "cp1253", "cp1255", "cp1256")
_BLOCK = 1 << 16


def find_encoding(file: IO[bytes]) -> str:
    # Encodings differ only outside ASCII, so the detector gets the first cells that go there. Each is given once,
    # as a word that repeats sways it more than its letters warrant.
    beyond = next((block for block in iter(partial(file.read, _BLOCK), b"") if not block.isascii()), b"")
    cells = re.split(rb'[,;\t\r\n"]', beyond + file.read(2 * _BLOCK))
    file.seek(0)
    telling = b" ".join(cell for cell in dict.fromkeys(cells) if not cell.isascii()) or file.read(_BLOCK)
    # One or two accented letters cannot tell the Latin code pages apart, so the commonest is left to win.
    unlikely = _LIKE_CP1252 * (len({byte for byte in telling if byte > 127}) < _TELLING_LETTERS)
    # A word in another alphabet would be a run of such bytes.
    unlikely += _OTHER_ALPHABETS * (not re.search(rb"[\x80-\xff]{3}", telling))
    candidates = [encoding for encoding in _ENCODINGS if encoding not in unlikely]
    found = chardet.detect(telling, include_encodings=candidates, compat_names=False)
    if found["encoding"] is None:
        raise ValueError("This is not a table: it is neither text, a workbook nor Parquet.")
    return found["encoding"].replace("ascii", "utf-8")


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    """Turn the errors of reading in this encoding into sentences."""
    try:
        yield
    except UnicodeError:
        raise ValueError(f"The text is not all in {encoding}; name its encoding with --encoding.") from None
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise ValueError(f"There is no text encoding called {encoding!r}.") from None
