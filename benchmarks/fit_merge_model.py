"""Fit the merge model on generated problems, and save it: python benchmarks/fit_merge_model.py

An example is two groups that meet while a problem's components are being joined. Its answer is whether most of their
rows belong to different true groups. The first round joins in a random order. The second follows the first's
network, so as to learn from the states that a search will meet (Ross et al. 2011). Run it when the features change.
"""

import warnings

import numpy as np
from joblib import Parallel, delayed
from problems import TUNING_SEEDS, disturbed, problem, recipes
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from agrupa.auto.component_graph import ComponentGraph
from agrupa.auto.cutting import cut_into_components
from agrupa.auto.merge_model import MOST_DEVIATIONS, WEIGHTS_FILE, join, odds_apart
from agrupa.auto.sample import draw_sample
from agrupa.auto.search import usual_smallest
from agrupa.kernels.nearest import nearest
from agrupa.matrix.labels import cross_counts, reduce_by

Case = tuple[ComponentGraph, np.ndarray]  # and each component's rows in the background and in each true group
Examples = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, answers, weights
Weights = list[np.ndarray]


def case(number: int, recipe: tuple[str, int, float]) -> Case:
    rng = np.random.default_rng(number)
    X, y = problem(*recipe)
    if rng.random() < 0.5:
        X, y = disturbed(rng, X, y)
    sample = draw_sample(X, rng, 1)
    smallest = usual_smallest(sample)
    component_graph = cut_into_components(
        sample, rng.integers(4, 2 * smallest) if rng.random() < 0.1 else smallest, rng, 1
    )
    del component_graph.axes, component_graph.graph  # spares gigabytes
    return component_graph, cross_counts(component_graph.components, y[nearest(sample.rows, X, 1)[0]] + 1)


def examples(
    component_graph: ComponentGraph, counts: np.ndarray, weights: Weights | None, rng: np.random.Generator
) -> Examples:
    met, allowed = {}, -1 if weights and rng.random() < 0.3 else -np.inf  # some runs go on from their mistakes

    def judge(groups: np.ndarray, pairs: np.ndarray, features: np.ndarray) -> np.ndarray:
        own = reduce_by(np.add, counts, groups)
        members, truth = own[:, 1:].sum(axis=1), own[:, 1:].argmax(axis=1)
        real = (members > 0.4 * own.sum(axis=1))[pairs].all(axis=0)  # background joins anything
        apart = real & (truth[pairs[0]] != truth[pairs[1]])
        stake = np.minimum(4 * members[pairs].prod(axis=0) / np.square(counts[:, 1:].sum(axis=0)).sum(), 1)
        names = np.bincount(groups, np.log(np.arange(len(groups)) + np.pi))[pairs]
        met.update(zip(map(tuple, names.T), zip(features.astype(np.float32), apart, stake, strict=True), strict=True))
        odds = odds_apart(features, weights) if weights else rng.random(len(features)) - 9 + ~real
        return np.where(apart & (odds > allowed), np.inf, odds)

    join(component_graph, np.inf, judge)
    features, answers, stakes = map(np.array, zip(*met.values(), strict=True))
    # Problems count about equally, and a decision by the pairs of rows at stake. Inventing groups costs most.
    return (
        features,
        answers,
        (0.15 + np.sqrt(stakes)) / np.sqrt(max(3, len(met))) * (1.5 if counts.shape[1] == 2 else 1),
    )


def fit_one(features: np.ndarray, answers: np.ndarray, importance: np.ndarray, epochs: int, seed: int) -> Weights:
    rng, model = np.random.default_rng(seed), MLPClassifier((128, 64), alpha=0.4, batch_size=512, warm_start=True)
    warnings.simplefilter("ignore", ConvergenceWarning)
    for rate in 3e-3 * np.linspace(1, 0.1, epochs) ** 2:
        # Blurred features keep the network from leaning on fine details of the generated problems.
        blurred = features + 0.3 * rng.standard_normal(features.shape, np.float32)
        model.set_params(max_iter=1, learning_rate_init=rate, random_state=rng.integers(2**31))
        model.fit(blurred, answers, sample_weight=importance / importance.mean())
    return [np.atleast_2d(array) for layer in zip(model.coefs_, model.intercepts_, strict=True) for array in layer]


def fit(found: list[Examples], epochs: int, networks: int) -> Weights:
    features, answers, importance = map(np.concatenate, zip(*found, strict=True))
    mean, deviation = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float) + 1e-6
    features = ((features - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS).astype(np.float32)
    fits = Parallel(-1)(delayed(fit_one)(features, answers, importance, epochs, seed) for seed in range(networks))
    return [mean, deviation, *(np.array(part, np.float16) for part in zip(*fits, strict=True))]


def train(cases: list[Case]) -> Weights:
    rng, found, weights = np.random.default_rng(0), [], None
    cases = [(component_graph, counts) for component_graph, counts in cases if component_graph.borders]
    for part, epochs, networks in ((cases[::4], 6, 1), (cases, 12, 4)):
        found += [examples(component_graph, counts, weights, rng) for component_graph, counts in part]
        weights = fit(found, epochs, networks)
    return weights


if __name__ == "__main__":
    cases = Parallel(-1)(delayed(case)(*numbered) for numbered in enumerate(recipes(TUNING_SEEDS)))
    np.savez_compressed(WEIGHTS_FILE, *train(cases))
