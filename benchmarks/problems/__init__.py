"""Labelled clustering problems, and tables with no groups, each made from a family and a seed.

A label of -1 marks background noise. AutoCluster's networks are fitted on the tuning seeds.
"""

from collections.abc import Iterator

import numpy as np

from problems import blobs, shapes, tables
from problems.tools import Problem, Rng, log_uniform, rotation, standardise, with_noise

TUNING_SEEDS, FRESH_SEEDS = range(500), range(1_000, 1_036)

FAMILIES = {
    family.__name__: family
    for family in (
        *(blobs.blobs, blobs.many_blobs, blobs.peaked_blobs, blobs.wide_blobs, blobs.flat_blobs, blobs.noisy_blobs),
        *(shapes.curves, shapes.scene, blobs.bent, shapes.noisy_shapes, shapes.embedded, blobs.irrelevant),
        *(tables.measured, tables.ratings, tables.one_group, tables.warped, blobs.near_and_far, blobs.crowded),
        *(blobs.crossing, shapes.touching, shapes.nested, shapes.trails, shapes.one_shape, tables.specimens),
        *(
            tables.varied,
            blobs.lopsided,
            shapes.cracked,
            tables.records,
            shapes.smudged,
            tables.categories,
            blobs.handfuls,
        ),
        tables.one_of_each,
    )
}


def problem(family: str, seed: int, scale: float = 1.0) -> Problem:
    """``scale`` multiplies the number of rows, which at 1 runs from 50 to about 10,000."""
    return FAMILIES[family](np.random.default_rng([seed, list(FAMILIES).index(family)]), scale)


def recipes(seeds: range) -> Iterator[tuple[str, int, float]]:
    """Small, usual and large problems of every family, and several times as many tables with no groups."""
    for family in FAMILIES:
        times = {"one_group": 7, "one_of_each": 3}.get(family, 1)
        for seed in range(times * seeds.start, times * seeds.stop):
            scales = (0.35, 1, 1, 0.35, 1, 4) if times == 1 else (1, 0.3, 1, 1, 1, 2.5)
            yield family, seed, scales[seed % 6]


def collection(seeds: range) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    return ((recipe[0], *problem(*recipe)) for recipe in recipes(seeds))


def disturbed(rng: Rng, X: np.ndarray, y: np.ndarray) -> Problem:
    """The same groups, perhaps bent, stretched, rounded, or with stray rows."""
    d = X.shape[1]
    if rng.random() < 0.2:
        along, across = rotation(rng, d)[[0, -1]]
        X = X + 0.25 * X.std(axis=0).mean() * np.sin(standardise(X @ along) + rng.uniform(0, 6))[:, None] * across
    if rng.random() < 0.2:
        X = X * rng.lognormal(0, 0.2, d)
    if rng.random() < 0.1:
        step = np.ptp(X, axis=0).max() / log_uniform(rng, 60, 300)
        X = (X / step).round() * step
    return with_noise(rng, X, y, 0.002, 0.04) if rng.random() < 0.15 else (X, y)
