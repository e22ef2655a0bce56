"""What a user may say about the columns, matched to the columns that a table has."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from agrupa.io.cells import key_of
from agrupa.messages import some_of
from agrupa.options import check_choice
from agrupa.schema.roles import declared_role
from agrupa.validity.scaling import SCALINGS

SCALES = ("auto", "none", *SCALINGS)


@dataclass(frozen=True)
class Choices:
    columns: list[str] | None
    ignore: list[str]
    roles: dict[str, str]
    orders: dict[str, list[str]]
    weights: dict[str, float]
    scale: str

    def asks_for(self, name: str) -> bool:
        return name in (self.columns or ()) or name in self.roles or name in self.weights


def match_choices(
    names: Sequence[str],
    columns: Any = None,
    ignore: Any = None,
    roles: Mapping[Any, Any] | None = None,
    weights: Mapping[Any, float] | None = None,
    scale: str | None = "auto",
) -> Choices:
    scale = key_of(scale)
    check_choice(scale, "The scale", *SCALES)
    finder = ColumnFinder(names)
    declared = {
        name: declared_role(name, role) for wanted, role in (roles or {}).items() for name in finder.all([wanted])
    }
    weighted = {name: weight for wanted, weight in (weights or {}).items() for name in finder.all([wanted])}
    for name, weight in weighted.items():
        if not isinstance(weight, Real) or not 0 <= float(weight) <= 1e6:
            raise ValueError(f"The weight of column {name!r} must be a number from 0 to 1,000,000, not {weight!r}.")
    return Choices(
        None if columns is None else finder.all(columns),
        [] if ignore is None else finder.all(ignore),
        {name: role for name, (role, _) in declared.items()},
        {name: order for name, (_, order) in declared.items() if order},
        {name: float(weight) for name, weight in weighted.items()},
        scale,
    )


class ColumnFinder:
    """Finds a column by its exact name, else by its name in any letter case or spacing."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.known = {key_of(name): name for name in reversed(self.names)} | {name: name for name in self.names}

    def find(self, wanted: object) -> str | None:
        return self.known.get(str(wanted)) or self.known.get(key_of(wanted))

    def all(self, wanted: Any) -> list[str]:
        """Each item is a name, a position from 0, or names joined by commas."""
        items: Iterable[Any] = [wanted] if isinstance(wanted, str | Integral) else wanted
        return list(dict.fromkeys(name for item in items for name in self._item(item)))

    def _item(self, item: Any) -> list[str]:
        if name := self.find(item):
            return [name]
        if isinstance(item, Integral) and -len(self.names) <= int(item) < len(self.names):
            return [self.names[int(item)]]
        if isinstance(item, str) and "," in item:
            return self.all(part for part in item.split(",") if part.strip())
        close = difflib.get_close_matches(key_of(item), self.known, 1)
        hint = f"did you mean {self.known[close[0]]!r}?" if close else f"the columns are {some_of(self.names, 12)}."
        raise ValueError(f"There is no column {item!r}; {hint}")
