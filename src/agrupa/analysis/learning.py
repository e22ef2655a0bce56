"""Which prepared rows the groups are learnt from."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from agrupa.kernels.blocks import Blocks
from agrupa.kernels.rows import Rows
from agrupa.tables.fitting import Prepared
from agrupa.tables.preparation import Preparation
from agrupa.tables.stream import Stream
from agrupa.tables.stream_fitting import block_matrix
from agrupa.tables.survey import Rules
from agrupa.tables.words import count_of, some_of

_MOST_FEATURES = np.float32(0.65)


class Matrix(NamedTuple):
    blocks: Blocks  # what ``Preparation.matrix`` gives for each block
    learnt: Rows
    least: float  # the share of the features that a row in ``learnt`` has
    rows_with_gaps: int


def rows_to_learn_from(present: np.ndarray) -> np.ndarray:
    """Marks the rows that have most of their features. The others are largely copies of donors, and would clump."""
    return present >= _least_share(_shares(present))


def notes_on_use(prepared: Prepared, n_left_out: int, unmentioned: str | None = None) -> list[str]:
    """Which columns and rows a job works on."""
    used = [column.name for column in prepared.columns if not column.reason]
    notes = [f"Used {count_of(len(used), 'column')}: {some_of(used, 8)}."]
    if aside := [
        f"{each.name} ({each.reason})" for each in prepared.columns if each.reason and each.name != unmentioned
    ]:
        notes.append(f"Set aside: {some_of(aside)}.")
    if n_left_out:
        notes.append(f"Left out {count_of(n_left_out, 'row')} of totals or with many gaps.")
    return notes


def keep_matrix(stream: Stream, rules: Rules, preparation: Preparation, n_jobs: int | None) -> Matrix:
    """Prepare every row once, since a method goes through them several times."""
    blocks = stream.blocks.map(partial(block_matrix, rules, preparation, n_jobs)).kept()
    parts: list[Counter[float]] = [
        sum(own, Counter()) for own in blocks.map(lambda block, _: _shares(block[1])).by_part()
    ]
    shares: Counter[float] = sum(parts, Counter())
    least = _least_share(shares)
    lengths = [sum(count for share, count in own.items() if share >= least) for own in parts]
    learnt = replace(blocks, read=partial(_full_rows, blocks.read, least)).with_lengths(lengths)
    gappy = sum(count for share, count in shares.items() if 0 < share < 1)
    return Matrix(blocks, Rows(learnt, np.zeros_like(preparation.donors[:1]), internal=True), least, gappy)


def _shares(present: np.ndarray) -> Counter[float]:
    """How many rows have each share of the features."""
    shares, counts = np.unique(present[present < 1], return_counts=True)
    return Counter({1.0: len(present) - int(counts.sum()), **dict(zip(shares.tolist(), counts.tolist(), strict=True))})


def _least_share(counted: Counter[float]) -> float:
    """Most of the features or, if few rows have that many, as many as the fuller half of the rows have."""
    usable = sorted(share for share, count in counted.items() if share and count)
    shares, counts = np.array(usable, np.float32), np.array([counted[share] for share in usable], int)
    above = counts[::-1].cumsum()[::-1]
    chosen = (shares <= _MOST_FEATURES).sum()
    if usable and 2 * counts[chosen:].sum() < above[0]:
        chosen = np.flatnonzero(2 * above >= above[0])[-1]
    if counts[chosen:].sum() < 3:
        rows = count_of(counts[chosen:].sum(), "usable row")
        raise ValueError(f"The table has only {rows}, and finding groups takes 3 or more.")
    return usable[chosen]


def _full_rows(read: Callable[[Any], Any], least: float, what: Any) -> Iterator[np.ndarray]:
    for X, present, _ in read(what):
        yield X if present.min() >= least else X[present >= least]
