"""The mark that separates the cells of a text file."""

import re
from statistics import mode

import numpy as np

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
_QUOTED = re.compile(r'(?<![^,;|\s])"[^"]*(?:""[^"]*)*"')


def named_delimiter(delimiter: str) -> str:
    delimiter = {name: mark for mark, name in DELIMITERS.items()}.get(delimiter.lower(), delimiter).replace("\\t", "\t")
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise ValueError(f"The delimiter must be one character, 'tab' or 'space', not {delimiter!r}.")
    return delimiter


def find_delimiter(lines: list[str]) -> str:
    """A space stands for any run of spaces and tabs."""
    unquoted = _QUOTED.sub("q", "".join(lines))
    filled = [line for line in re.split("[\r\n]", unquoted) if line.strip()]
    if _is_one_column_of_decimal_commas(filled):
        return ";"
    # Comments and the ends of very long lines say nothing of the delimiter, and the detector is slow.
    sample = [line[:1000] for line in filled[:100] if not line.startswith("# ")]
    sample = sample[: max(3, int(np.searchsorted(np.cumsum([*map(len, sample)]), 20_000)))]
    text = re.sub("[ \0]+", " ", "\n".join(sample))
    below_titles = sample[len(sample) // 3 :]
    marks = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in below_titles) > len(below_titles)]
    if _is_spaced(sample, marks):
        return " "
    if marks == [","] and _is_one_column_of_prose(sample):
        return "\t"
    marks = _in_the_header(sample, marks)
    if len(marks) < 2:
        return marks[0] if marks else next((mark for mark in ";\t" if mark in text.partition("\n")[0]), ",")
    import clevercsv  # slow to load, and most files do not get here

    dialect = clevercsv.Detector().detect(text, delimiters=marks)
    return (dialect and dialect.delimiter) or marks[-1]


def _in_the_header(lines: list[str], marks: list[str]) -> list[str]:
    """The marks of the first line that has one as often as the rows do, unless that line reads like a title."""
    usual = {mark: mode(line.count(mark) for line in lines) for mark in marks}
    first = next((line for line in lines if any(0 < line.count(mark) == usual[mark] for mark in marks)), "")
    own = [mark for mark in marks if mark in first]
    return own if own and not re.search("[,;] ", first) else marks


def _is_one_column_of_prose(lines: list[str]) -> bool:
    """The first line has no comma, and the others have them where sentences do, in no fixed number."""
    counts = [line.count(",") for line in lines[1:]]
    varied = len(counts) > 10 and counts.count(mode(counts)) < 0.8 * len(counts)
    return varied and "," not in lines[0] and not re.search(r",\S|, [-\d.]+$", "\n".join(lines), re.MULTILINE)


def _is_one_column_of_decimal_commas(lines: list[str]) -> bool:
    """1,5 is one number and not two under a header without a comma, or beside a value like 1,05."""
    body = "\n".join(lines[1:])
    if "," not in body or not all(re.fullmatch(r"\s*-?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?\s*", line) for line in lines[1:]):
        return False
    return "," not in lines[0] or (lines[0].strip()[-1].isdigit() and bool(re.search(r",0\d", body)))


def _is_spaced(lines: list[str], marks: list[str]) -> bool:
    """Spaces are in most tables' text, so they separate only where no other mark can."""
    body = "\n".join(lines[len(lines) // 2 :])
    if marks == ["\t"]:  # numbers set apart by spaces here and tabs there
        return bool(re.fullmatch(r"[-+.\deE\s]+", body) and re.search(r"\.\d+ +[-+.\d]", body))
    if marks == [","]:  # every comma is a decimal mark
        alone = not re.search(r"\D,|,\D|,\d+[.,]", body) and re.search(r"\S +\S", body)
        return bool(alone and not re.search(r"\D,|,\D", lines[0]))
    lengths = {len(line.split()) for line in lines}
    return not marks and (bool(re.search(r"\S +[-+.]*\d", body)) or (len(lengths) == 1 and lengths != {1}))
