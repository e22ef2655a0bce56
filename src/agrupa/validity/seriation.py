"""Order the rows of a dissimilarity matrix so that similar ones lie together.

SPIN is from Tsafrir et al. (2005), with the defaults of Hahsler's seriation package. The steps of the monotone
systems (Võhandu et al. 2006) are our reconstruction.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from agrupa.kernels.chunks import one_blas_thread
from agrupa.options import check_choice
from agrupa.validity.matrices import check_square

SERIATIONS = ("side_to_side", "neighbourhood", "conformity", "minus", "plus")
MAX_NEIGHBOURHOOD_ROWS = 2000

_STARTS, _STEPS = 10, 25
_WIDTHS, _STEPS_PER_WIDTH = np.linspace(20, 1, 10), 5
_MAX_ASSIGNMENT_ROWS = 500
_BALANCE_ROUNDS, _BALANCE_TOL = 1000, 1e-5


def seriate(D: ArrayLike, method: str = "side_to_side", *, random_state: int | None = 0) -> np.ndarray:
    """A permutation ``order`` such that ``D[np.ix_(order, order)]`` shows the structure of the dissimilarities D.

    SPIN: ``"side_to_side"`` pushes large values to the far corners, and ``"neighbourhood"`` gathers small ones near
    the diagonal. Monotone systems put the dense core first: ``"conformity"`` sorts by total similarity, ``"minus"``
    peels off the least similar row, and ``"plus"`` adds the most similar one.
    """
    check_choice(method, "The seriation", *SERIATIONS)
    D = check_square(D, "dissimilarity")
    if len(D) <= 2:
        return np.arange(len(D))
    with one_blas_thread():
        if method == "side_to_side":
            return _side_to_side(D, random_state)
        if method == "neighbourhood":
            return _neighbourhood(D, random_state)
    # A row's similarity to a set, the sum of max(D) - D, falls as its summed dissimilarity rises.
    remoteness = D.sum(axis=1) - D.diagonal()
    if method == "conformity":
        return np.argsort(remoteness, kind="stable")
    return _minus(D, remoteness) if method == "minus" else _plus(D, int(remoteness.argmin()))


def _side_to_side(D: np.ndarray, random_state: int | None) -> np.ndarray:
    n, rng, met = len(D), np.random.default_rng(random_state), []
    place = np.empty(n)  # each row's position, counted from the middle; D itself is never reordered
    for start in range(_STARTS):
        order = rng.permutation(n) if start else np.arange(n)
        for _ in range(_STEPS + 1):
            place[order] = np.arange(n) - (n - 1) / 2
            scores = D @ place
            met.append((scores @ place, order))
            before, order = order, order[np.argsort(-scores[order], kind="stable")]
            if np.array_equal(before, order):
                break
    return min(met, key=lambda energy_and_order: energy_and_order[0])[1]


def _neighbourhood(D: np.ndarray, random_state: int | None) -> np.ndarray:
    if len(D) > MAX_NEIGHBOURHOOD_ROWS:
        raise ValueError(
            f'"neighbourhood" is slow on many rows and is limited to {MAX_NEIGHBOURHOOD_ROWS:,} rows, not {len(D):,}. '
            'Use "side_to_side" or a sample.'
        )
    assign = len(D) <= _MAX_ASSIGNMENT_ROWS
    # The cheaper step cannot unfold a long chain, so it starts from an order that is right on the large scale.
    order = np.arange(len(D)) if assign else _side_to_side(D, random_state)
    for width in _WIDTHS:
        (left, right), met = _balanced_weights(len(D), width), [order]
        for _ in range(_STEPS_PER_WIDTH):
            costs = _reordered_times(D, order, left) @ right.T
            places = linear_sum_assignment(costs)[1] if assign else costs.argmin(axis=1)
            order = order[np.argsort(places, kind="stable")]
            if np.array_equal(order, met[-1]):
                break
            met.append(order)
    return min(met, key=lambda order: np.vdot(_reordered_times(D, order, left), right))


def _reordered_times(D: np.ndarray, order: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """``D[np.ix_(order, order)] @ matrix``, without the copy of D."""
    return (D @ matrix[np.argsort(order)])[order]


def _balanced_weights(n: int, width: float) -> tuple[np.ndarray, np.ndarray]:
    """``left @ right.T`` is a Gaussian band about the diagonal, scaled so that its rows and columns sum to 1.

    A Gaussian is the convolution of two narrower ones, and a coarse grid gives that integral to within rounding.
    """
    spread = np.sqrt(n * width)
    exponents = 2 * np.square((np.arange(n)[:, None] - np.arange(-4 * spread, n + 4 * spread, spread / 4)) / spread)
    half = np.where(exponents < 100, np.exp(-exponents), 0)  # subnormal weights would slow the products
    row_sums = half @ half.sum(axis=0)
    for _ in range(_BALANCE_ROUNDS):
        by_row = 1 / row_sums
        by_column = 1 / (half @ (by_row @ half))
        row_sums = half @ (by_column @ half)
        if np.abs(by_row * row_sums - 1).max() < _BALANCE_TOL:
            break
    return by_row[:, None] * half, by_column[:, None] * half


def _minus(D: np.ndarray, remoteness: np.ndarray) -> np.ndarray:
    order = np.empty(len(D), np.intp)
    for position in reversed(range(len(D))):
        order[position] = row = remoteness.argmax()
        remoteness -= D[row]
        remoteness[row] = -np.inf
    return order


def _plus(D: np.ndarray, first: int) -> np.ndarray:
    order, remoteness = [first], np.zeros(len(D))
    while len(order) < len(D):
        remoteness += D[order[-1]]
        remoteness[order[-1]] = np.inf
        order.append(int(remoteness.argmin()))
    return np.array(order)
