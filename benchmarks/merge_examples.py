"""The examples on which fit_weights.py fits the merge model.

An example is two groups that meet while a problem's components are being joined. Its answer is whether most of their
rows belong to different true groups. The first round joins in a random order. The second follows the first's
network, so as to learn from the states that a search will meet (Ross et al. 2011).
"""

import numpy as np
from joblib import Parallel, delayed
from networks import fit_network
from problems import TUNING_SEEDS, disturbed, problem, recipes

from agrupa.auto.density.component_graph import FEATURES, ComponentGraph
from agrupa.auto.density.merge_model import join
from agrupa.auto.density.search import cut_into_components, usual_smallest
from agrupa.auto.network import Network
from agrupa.auto.sample import draw_sample
from agrupa.kernels.nearest import nearest
from agrupa.matrix.labels import cross_counts, reduce_by

Case = tuple[ComponentGraph, np.ndarray]  # and each component's rows in the background and in each true group
Examples = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, answers, weights


def case(number: int, recipe: tuple[str, int, float]) -> Case:
    rng = np.random.default_rng(number)
    X, y = problem(*recipe)
    if rng.random() < 0.5:
        X, y = disturbed(rng, X, y)
    sample = draw_sample(X, None, rng, 1)
    smallest = usual_smallest(sample)
    cut = cut_into_components(sample, rng.integers(4, 2 * smallest) if rng.random() < 0.1 else smallest, rng, 1)
    del cut.axes, cut.graph  # spares gigabytes
    return cut, cross_counts(cut.components, y[nearest(sample.rows, X, 1)[0]] + 1)


def examples(cut: ComponentGraph, counts: np.ndarray, network: Network | None, rng: np.random.Generator) -> Examples:
    met, allowed = {}, -1 if network and rng.random() < 0.3 else -np.inf  # some runs go on from their mistakes

    def model(groups: np.ndarray, pairs: np.ndarray, features: np.ndarray) -> np.ndarray:
        own = reduce_by(np.add, counts, groups)
        members, truth = own[:, 1:].sum(axis=1), own[:, 1:].argmax(axis=1)
        real = (members > 0.4 * own.sum(axis=1))[pairs].all(axis=0)  # background joins anything
        apart = real & (truth[pairs[0]] != truth[pairs[1]])
        stake = np.minimum(4 * members[pairs].prod(axis=0) / np.square(counts[:, 1:].sum(axis=0)).sum(), 1)
        names = np.bincount(groups, np.log(np.arange(len(groups)) + np.pi))[pairs]
        met.update(zip(map(tuple, names.T), zip(features.astype(np.float32), apart, stake, strict=True), strict=True))
        odds = network(features) if network else rng.random(len(features)) - 9 + ~real
        return np.where(apart & (odds > allowed), np.inf, odds)

    join(cut, np.inf, model=model)
    features, answers, stakes = map(np.array, zip(*met.values(), strict=True))
    # Problems count about equally, and a decision by the pairs of rows at stake. Inventing groups costs most.
    return (
        features,
        answers,
        (0.15 + np.sqrt(stakes)) / np.sqrt(max(3, len(met))) * (1.5 if counts.shape[1] == 2 else 1),
    )


def examples_of(numbered: list[tuple[int, tuple[str, int, float]]], network: Network | None) -> list[Examples]:
    cases = ((case(*each), np.random.default_rng(each[0])) for each in numbered)
    return [examples(*own, network, rng) for own, rng in cases if own[0].borders]


def fit_merge_model() -> Network:
    numbered, found, network = list(enumerate(recipes(TUNING_SEEDS))), [], None
    for part, epochs, count in ((numbered[::7], 8, 1), (numbered, 12, 4)):
        batches = Parallel(-1)(delayed(examples_of)(part[start::100], network) for start in range(100))
        found += [own for batch in batches for own in batch]
        features, answers, importance = map(np.concatenate, zip(*found, strict=True))
        network = fit_network(FEATURES, features, answers, importance, (128, 64), epochs, count, penalty=0.4)
    return network
