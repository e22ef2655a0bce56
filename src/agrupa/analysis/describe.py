"""What sets each group apart from the other rows, in the units of the table."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from agrupa.analysis.measures import Measure, Measured
from agrupa.analysis.rules import find_rule
from agrupa.report.findings import MOST_GROUPS_IN_FULL, Group, Profile, Trait

_MOST_TRAITS, _MOST_PROFILE_LINES = 3, 20
_WORTH_TELLING = 0.25


def describe_groups(measured: Measured, sizes: list[int]) -> list[Group]:
    if len(sizes) == 1:
        return [Group(0, sizes[0], 1.0, "all rows", [], [], None)]
    used, left_out = (
        [list(islice(_traits(measured, group, in_use), _MOST_TRAITS)) for group in range(len(sizes))]
        for in_use in (True, False)
    )
    rules = {group: find_rule(measured, group) for group in range(min(len(sizes), MOST_GROUPS_IN_FULL))}
    return [
        Group(group, size, size / sum(sizes), name, used[group], left_out[group], rules.get(group))
        for group, (size, name) in enumerate(zip(sizes, _names(used), strict=True))
    ]


def profile_groups(measured: Measured, n_groups: int) -> Profile:
    """The measures that differ most between the groups, those in use first."""
    levels = Counter(measure.column for measure in measured.measures)
    # Of two values, one says it all.
    chosen = {
        (measure.column, measure.level if levels[measure.column] > 2 else None): measure
        for measure in sorted(measured.measures, key=lambda measure: measure.level == "yes")
    }
    ranked = sorted(chosen.values(), key=lambda measure: -np.abs(measure.lead).max())
    shown = sorted(ranked[:_MOST_PROFILE_LINES], key=lambda measure: not measure.used)
    members = [measured.labels == group for group in range(min(n_groups, MOST_GROUPS_IN_FULL))]
    return Profile(
        [measure.title for measure in shown],
        [measure.used for measure in shown],
        np.array([measure.lead[: len(members)] for measure in shown]).reshape(len(shown), len(members)),
        [[measure.show(measured.usual(measure, own)) for own in members] for measure in shown],
        len(ranked) - len(shown),
    )


def _names(traits: list[list[Trait]]) -> list[str]:
    """Two traits, a third where two groups would share a name, and the group's number if they still would."""
    phrases = [[trait.phrase for trait in own] for own in traits]
    short = Counter(frozenset(own[:2]) for own in phrases)
    names = [", ".join(own[:2] if short[frozenset(own[:2])] == 1 else own) or "no clear trait" for own in phrases]
    taken = Counter(names)
    return [name if taken[name] == 1 else f"{name} (group {group})" for group, name in enumerate(names)]


def _traits(measured: Measured, group: int, used: bool) -> Iterator[Trait]:
    """Strongest first, and one for each column at most."""
    told = set()
    for measure in sorted((m for m in measured.measures if m.used == used), key=lambda m: -m.strength(group)):
        if measure.strength(group) < _WORTH_TELLING:
            return
        if measure.column not in told and (trait := _trait(measured, measure, group)):
            told.add(measure.column)
            yield trait


def _trait(measured: Measured, measure: Measure, group: int) -> Trait | None:
    own, lead = measured.labels == group, measure.lead[group]
    if measure.level is None and measure.middling[group] > abs(lead):
        if not measure.used:  # its quantiles are cells
            centre = measure.show(measured.usual(measure, own))
            return Trait(f"mid-range {measure.title}", f"mean {centre}") if centre else None
        low, high = map(measure.show, np.nanquantile(measure.values[own], (0.1, 0.9), method="nearest"))
        return Trait(f"mid-range {measure.title}", f"mostly {low}" + f" to {high}" * (low != high))
    for mean in (not measure.used and measure.level is None, True):  # in a column of few values only the means differ
        inside, outside = (measured.usual(measure, rows, mean) for rows in (own, ~own))
        if inside != outside:
            break
    if not (inside - outside) * lead > 0:
        return None
    digits = next(
        (digits for digits in range(3, 15) if measure.show(inside, digits) != measure.show(outside, digits)), 3
    )
    figures = f"{'mean ' * mean}{measure.show(inside, digits)} vs {measure.show(outside, digits)}"
    if measure.level is not None:
        return Trait(measure.title if inside >= 0.5 else f"{measure.title} more often", figures)
    words = ("early", "late") if measure.kind in "Mm" else ("low", "high")
    return Trait(f"{words[int(lead > 0)]} {measure.title}", figures)
