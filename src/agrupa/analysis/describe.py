"""What sets each group apart from the other rows, in the units of the table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from agrupa.report.findings import Group
from agrupa.tables.preparation import Feature, figures_of
from agrupa.tables.roles import YES_NO
from agrupa.tables.words import levels_of, shortened, show_number, spread_rows

_ROWS = 20_000
_MOST_TRAITS = 3
_WORTH_TELLING = 0.25

# How well the trait tells the group from the other rows, from 0 to 1; and the trait in words.
Trait = tuple[float, str]


def rows_of_each_group(labels: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """About ``most`` rows, among which no small group is lost, and how many rows of the table each stands for."""
    sizes = np.bincount(labels[labels >= 0])
    order = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
    quotas = np.maximum(most * sizes // sizes.sum(), most // (4 * len(sizes)) + 1)
    members = np.split(order, np.cumsum(sizes)[:-1])
    rows = np.sort(
        np.concatenate([own[spread_rows(len(own), quota)] for own, quota in zip(members, quotas, strict=True)])
    )
    return rows, (sizes / np.maximum(np.minimum(sizes, quotas), 1))[labels[rows]]


def describe_groups(values: pd.DataFrame, features: list[Feature], labels: np.ndarray, sizes: list[int]) -> list[Group]:
    traits: list[list[Trait]] = [[] for _ in sizes]
    if np.count_nonzero(sizes) > 1:
        rows, weights = rows_of_each_group(labels, _ROWS)
        for feature in features:
            column = values[feature.name].iloc[rows]
            present = column.notna().to_numpy()
            find = _number_traits if feature.levels is None else _level_traits
            for group, trait in find(feature, column[present], labels[rows][present], weights[present]):
                traits[group].append(trait)
    plain = "near the middle in every column" if len(sizes) > 1 else "all rows"
    told = [
        sorted((trait for trait in own if trait[0] >= _WORTH_TELLING), reverse=True)[:_MOST_TRAITS] for own in traits
    ]
    return [
        Group(label, size, size / sum(sizes), [words for _, words in told[label]] or [plain])
        for label, size in enumerate(sizes)
    ]


def _number_traits(
    feature: Feature, column: pd.Series, labels: np.ndarray, weights: np.ndarray
) -> Iterator[tuple[int, Trait]]:
    """Medians, with the lead of the group's mean rank over the other rows' as the strength."""
    order = np.argsort(figures_of(column))
    figures, labels, weights = figures_of(column)[order], labels[order], weights[order]
    _, level = np.unique(figures, return_inverse=True)
    mass = np.bincount(level, weights) / weights.sum()
    rank = (np.cumsum(mass) - mass / 2)[level]
    for group in np.unique(labels):
        own = labels == group
        if own.all():
            continue
        lead = 2 * (rank[own].mean() - np.average(rank[~own], weights=weights[~own]))
        pair = _median(figures[own], weights[own]), _median(figures[~own], weights[~own])
        word = ("late" if lead > 0 else "early") if feature.role == "date" else "high" if lead > 0 else "low"
        if pair[0] == pair[1]:  # in a column of few values only the means differ
            pair = figures[own].mean(), np.average(figures[~own], weights=weights[~own])
            figure, usual = _shown(pair, column)
            figure = f"mean {figure}"
        else:
            figure, usual = _shown(pair, column)
        if (pair[0] - pair[1]) * lead > 0:
            yield int(group), (abs(lead), f"{word} {feature.name} ({figure} vs {usual})")


def _level_traits(
    feature: Feature, column: pd.Series, labels: np.ndarray, weights: np.ndarray
) -> Iterator[tuple[int, Trait]]:
    """The value that is commoner in the group than in the other rows by the widest margin."""
    codes, keys, spellings = levels_of(column)
    if feature.role in ("yes/no", "asymmetric") and set(keys) <= YES_NO.keys():
        codes, spellings = np.array([YES_NO[key] for key in keys], int)[codes], ["no", "yes"]
    everywhere = np.bincount(codes, weights, len(spellings))
    for group in np.unique(labels):
        own = labels == group
        if own.all():
            continue
        inside = np.bincount(codes[own], weights[own], len(spellings))
        inside, outside = inside / inside.sum(), (everywhere - inside) / (everywhere - inside).sum()
        best = (inside - outside).argmax()
        shares = f"{inside[best]:.0%} vs {abs(outside[best]):.0%}"
        yield int(group), (inside[best] - outside[best], f"{feature.name} is {shortened(spellings[best])} ({shares})")


def _median(ordered: np.ndarray, weights: np.ndarray) -> float:
    return float(ordered[np.searchsorted(np.cumsum(weights), weights.sum() / 2)])


def _shown(pair: tuple[float, float], column: pd.Series) -> list[str]:
    """Two figures, with enough digits to tell them apart."""
    if column.dtype.kind in "Mm":
        shape = "%Y-%m-%d" if column.dtype.kind == "M" else "%H:%M"
        return [(pd.Timestamp(0) + pd.Timedelta(days=days)).strftime(shape) for days in pair]
    digits = next(
        (digits for digits in range(3, 15) if show_number(pair[0], digits) != show_number(pair[1], digits)), 3
    )
    return [show_number(figure, digits) for figure in pair]
