"""Fit the networks of ``agrupa.auto.judge`` on generated problems, and save them: python benchmarks/fit_judge.py

An example is two groups that meet while a problem's pieces are being joined, and its answer is whether most of their
rows belong to different true groups. The first round joins in a random order. The second follows the first's
network, so as to learn from the states that a search will meet (Ross et al. 2011). Run it when the signs change.
"""

import warnings

import numpy as np
from joblib import Parallel, delayed
from problems import TUNING_SEEDS, disturbed, problem, recipes
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from agrupa.auto.cutting import cut_into_pieces
from agrupa.auto.judge import MOST_DEVIATIONS, WEIGHTS_FILE, join, odds_apart
from agrupa.auto.labels import cross_counts, reduce_by
from agrupa.auto.mosaic import Mosaic
from agrupa.auto.sample import draw_sample
from agrupa.auto.search import usual_smallest
from agrupa.kernels.nearest import nearest

Case = tuple[Mosaic, np.ndarray]  # and each piece's rows in the background and in each true group
Examples = tuple[np.ndarray, np.ndarray, np.ndarray]  # signs, answers, weights
Weights = list[np.ndarray]


def case(number: int, recipe: tuple[str, int, float]) -> Case:
    rng = np.random.default_rng(number)
    X, y = problem(*recipe)
    if rng.random() < 0.5:
        X, y = disturbed(rng, X, y)
    sample = draw_sample(X, rng, 1)
    smallest = usual_smallest(sample)
    mosaic = cut_into_pieces(sample, rng.integers(4, 2 * smallest) if rng.random() < 0.1 else smallest, rng, 1)
    del mosaic.axes, mosaic.graph  # spares gigabytes
    return mosaic, cross_counts(mosaic.pieces, y[nearest(sample.rows, X, 1)[0]] + 1)


def examples(mosaic: Mosaic, counts: np.ndarray, weights: Weights | None, rng: np.random.Generator) -> Examples:
    met, allowed = {}, -1 if weights and rng.random() < 0.3 else -np.inf  # some runs go on from their mistakes

    def judge(groups: np.ndarray, pairs: np.ndarray, signs: np.ndarray) -> np.ndarray:
        own = reduce_by(np.add, counts, groups)
        members, truth = own[:, 1:].sum(axis=1), own[:, 1:].argmax(axis=1)
        real = (members > 0.4 * own.sum(axis=1))[pairs].all(axis=0)  # background joins anything
        apart = real & (truth[pairs[0]] != truth[pairs[1]])
        stake = np.minimum(4 * members[pairs].prod(axis=0) / np.square(counts[:, 1:].sum(axis=0)).sum(), 1)
        names = np.bincount(groups, np.log(np.arange(len(groups)) + np.pi))[pairs]
        met.update(zip(map(tuple, names.T), zip(signs.astype(np.float32), apart, stake, strict=True), strict=True))
        odds = odds_apart(signs, weights) if weights else rng.random(len(signs)) - 9 + ~real
        return np.where(apart & (odds > allowed), np.inf, odds)

    join(mosaic, np.inf, judge)
    signs, answers, stakes = map(np.array, zip(*met.values(), strict=True))
    # Problems count about equally, and a decision by the pairs of rows at stake. Inventing groups costs most.
    return signs, answers, (0.15 + np.sqrt(stakes)) / np.sqrt(max(3, len(met))) * (1.5 if counts.shape[1] == 2 else 1)


def fit_one(signs: np.ndarray, answers: np.ndarray, importance: np.ndarray, epochs: int, seed: int) -> Weights:
    rng, model = np.random.default_rng(seed), MLPClassifier((128, 64), alpha=0.4, batch_size=512, warm_start=True)
    warnings.simplefilter("ignore", ConvergenceWarning)
    for rate in 3e-3 * np.linspace(1, 0.1, epochs) ** 2:
        # Blurred signs keep the network from leaning on fine details of the generated problems.
        blurred = signs + 0.3 * rng.standard_normal(signs.shape, np.float32)
        model.set_params(max_iter=1, learning_rate_init=rate, random_state=rng.integers(2**31))
        model.fit(blurred, answers, sample_weight=importance / importance.mean())
    return [np.atleast_2d(array) for layer in zip(model.coefs_, model.intercepts_, strict=True) for array in layer]


def fit(found: list[Examples], epochs: int, networks: int) -> Weights:
    signs, answers, importance = map(np.concatenate, zip(*found, strict=True))
    mean, deviation = signs.mean(axis=0, dtype=float), signs.std(axis=0, dtype=float) + 1e-6
    signs = ((signs - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS).astype(np.float32)
    fits = Parallel(-1)(delayed(fit_one)(signs, answers, importance, epochs, seed) for seed in range(networks))
    return [mean, deviation, *(np.array(part, np.float16) for part in zip(*fits, strict=True))]


def train(cases: list[Case]) -> Weights:
    rng, found, weights = np.random.default_rng(0), [], None
    cases = [(mosaic, counts) for mosaic, counts in cases if mosaic.borders]
    for part, epochs, networks in ((cases[::4], 6, 1), (cases, 12, 4)):
        found += [examples(mosaic, counts, weights, rng) for mosaic, counts in part]
        weights = fit(found, epochs, networks)
    return weights


if __name__ == "__main__":
    cases = Parallel(-1)(delayed(case)(*numbered) for numbered in enumerate(recipes(TUNING_SEEDS)))
    np.savez_compressed(WEIGHTS_FILE, *train(cases))
