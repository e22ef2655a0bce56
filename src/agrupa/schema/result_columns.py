"""The names of the columns that a clustering adds to a table."""

import re
from collections.abc import Collection
from itertools import count

from agrupa.io.cells import key_of


def free_names(ours: Collection[str], taken: Collection[str]) -> list[str]:
    """Our columns' names, all with the same number added if the table has any of them already."""
    keys = {key_of(name) for name in taken}
    suffixes = (f"_{number}" if number > 1 else "" for number in count(1))
    suffix = next(suffix for suffix in suffixes if keys.isdisjoint(name + suffix for name in ours))
    return [name + suffix for name in ours]


def earlier_results(names: Collection[str]) -> set[str]:
    """The columns that an earlier clustering left. A column called confidence counts only beside one called cluster."""
    found = {name: re.fullmatch(r"(cluster|confidence|outlier|membership_\d+)(_\d+)?", key_of(name)) for name in names}
    runs = {match[2] for match in found.values() if match and match[1] == "cluster"}
    return {name for name, match in found.items() if match and match[2] in runs}
