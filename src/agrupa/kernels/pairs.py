"""Sums over pairs of rows."""

import numpy as np

from agrupa.kernels.jit import kernel


@kernel
def add_minima(values: np.ndarray, order: np.ndarray, labels: np.ndarray, left: np.ndarray, sums: np.ndarray) -> None:
    """Add min(value, value) of every pair of rows to sums (c, c), at the labels of its earlier and later row.

    ``order`` sorts the values, so the earlier row holds the minimum. ``left`` (c,) counts the rows of each label
    and is used up. A row's pair with itself counts half, so that sums plus its transpose is the full total.
    """
    for row in order:
        value, label = values[row], labels[row]
        left[label] -= 0.5
        for other in range(len(left)):
            sums[label, other] += value * left[other]
        left[label] -= 0.5


@kernel
def squared_deviations(columns: np.ndarray, start: int, stop: int, mean: float) -> float:
    """Sum (proximity - mean)^2 over the pairs whose later row is in start..stop, in both orders; columns is (c, n)."""
    proximity, total = np.empty(stop), 0.0
    for row in range(start, stop):
        proximity[: row + 1] = -mean
        for values in columns:
            own = values[row]
            for other in range(row + 1):
                proximity[other] += values[other] if values[other] < own else own
        for other in range(row):
            total += 2 * proximity[other] * proximity[other]
        total += proximity[row] * proximity[row]
    return total


@kernel
def mean_differences(
    rows: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray,
    asymmetric: np.ndarray,
    cap: float,
    squared: bool,
    out: np.ndarray,
) -> None:
    """out (n, m): the weighted mean of min(|x - y|, cap), or of its square, for rows (n, d) against columns (d, m).

    Gaps are skipped, and so are two zeros in an asymmetric column. With no term left the result is NaN,
    or 0 if such zeros were met.
    """
    m = columns.shape[1]
    sums, used, seen = np.empty(m), np.empty(m), np.empty(m)
    for row in range(len(rows)):
        sums[:] = used[:] = seen[:] = 0
        for column in range(len(columns)):
            x, weight, values = rows[row, column], weights[column], columns[column]
            silent = 0.0 if asymmetric[column] and x == 0 else np.nan  # the value that this term is skipped for
            for other in range(m):
                gap = abs(x - values[other])
                term, present = (gap if gap < cap else cap), (weight if gap == gap else 0.0)
                sums[other] += present * (term * term if squared else term) if present else 0.0
                used[other] += 0.0 if values[other] == silent else present
                seen[other] += present
        for other in range(m):
            out[row, other] = sums[other] / (used[other] if used[other] else seen[other])
