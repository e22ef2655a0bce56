"""Numbers, counts and lists as they appear in messages."""

from collections.abc import Iterable

import numpy as np


def show_number(value: float, digits: int = 3) -> str:
    """At least this many significant digits, and every digit before the point."""
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value + 0.0:.{digits}g}"


def count_of(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: object, most: int = 60) -> str:
    return str(text) if len(str(text)) <= most else str(text)[: most - 3] + "..."


def some_of(names: Iterable[object], most: int = 6) -> str:
    """A list for a message, cut short if it is long."""
    shown = [shortened(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
