"""A place on a line for each value of a category, by what its rows are like in the other columns.

This is one step of optimal scaling (Gifi, Nonlinear Multivariate Analysis, 1990). A category gets a single column
because several, such as one of zeros and ones for each value, depend on each other and so look like groups.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from agrupa.io.cells import levels_of
from agrupa.preprocessing.feature import Feature, encode_rows

MAX_LEVELS = 200
_WIDEST = 1.5  # from the first value to the last, in spreads of a number column


def fit_category(feature: Feature, sample: pd.Series, asked_for: bool) -> Feature | None:
    """The feature with a running number for each value that is common enough; None if too few rows have those."""
    codes, keys, _ = levels_of(sample)
    counts = np.bincount(codes[codes >= 0], minlength=len(keys))
    common = counts >= max(np.clip(counts.sum() // 20, 1, 5), counts.sum() / MAX_LEVELS)
    if common.sum() < 2 or (2 * counts[common].sum() < counts.sum() and not asked_for):
        return None
    kept = sorted(keys[code] for code in np.flatnonzero(common))
    return replace(feature, levels={key: float(number) for number, key in enumerate(kept)})


def place_categories(features: list[Feature], sample: Mapping[str, pd.Series]) -> list[Feature]:
    """Replace each category's running numbers by the places of its values."""
    categories = [feature for feature in features if feature.role == "category"]
    if not categories:
        return features
    codes = [np.nan_to_num(feature.unscaled(sample[feature.name]), nan=-1).astype(int) for feature in categories]
    numbers = np.zeros((len(codes[0]), 0))
    if others := [feature for feature in features if feature.role != "category"]:
        frame = pd.DataFrame(encode_rows(others, sample, float))
        numbers = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()
    placed = {
        feature.name: replace(feature, levels=dict(zip(feature.levels or (), places.tolist(), strict=True)))
        for feature, places in zip(categories, _place_levels(codes, numbers), strict=True)
    }
    return [placed.get(feature.name, feature) for feature in features]


def _place_levels(categories: list[np.ndarray], numbers: np.ndarray) -> list[np.ndarray]:
    """For each category, given as codes from 0 with -1 if missing, the place of each value.

    ``numbers`` holds the other columns of the same rows, standardised, with 0 if missing.
    """
    members = [_members(codes) for codes in categories]
    everyone = sparse.hstack(members, format="csc")
    owner = np.repeat(np.arange(len(members)), [block.shape[1] for block in members])
    root_share = np.sqrt(everyone.mean(axis=0))
    places = []
    for position, block in enumerate(members):
        counts, others = block.sum(axis=0), owner != position
        sums = np.hstack([block.T @ numbers, (block.T @ everyone).toarray()[:, others] / root_share[others]])
        places.append(_places(sums / counts[:, None], counts))
    return places


def _members(codes: np.ndarray) -> sparse.csc_array:
    rows = np.flatnonzero(codes >= 0)
    return sparse.csc_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), codes.max() + 1))


def _places(means: np.ndarray, counts: np.ndarray) -> np.ndarray:
    share = counts / counts.sum()
    profiles = np.sqrt(share)[:, None] * (means - share @ means)
    order = np.arange(len(counts))
    if len(counts) > 2 and np.abs(profiles).max(initial=0) > 1e-9:
        scores = np.linalg.eigh(profiles @ profiles.T)[1][:, -1] / np.sqrt(share)
        scores *= -1 if scores[0] > 0 else 1  # the sign of an eigenvector is arbitrary
        order = np.argsort(scores.round(9), kind="stable")
    # Each value takes a stretch as long as its share. Uneven steps would leave valleys, which look like groups.
    places = np.empty(len(counts))
    places[order] = share[order].cumsum() - share[order] / 2
    places -= share @ places
    # As much spread as an even yes/no column has, at most.
    return places / max(2 * np.sqrt(share @ places**2), np.ptp(places) / (_WIDEST if len(counts) > 2 else 1))
