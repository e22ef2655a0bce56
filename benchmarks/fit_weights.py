"""Fit all of AutoCluster's networks, and save them in the package: python benchmarks/fit_weights.py FOLDER

FOLDER holds public labelled tables (see problems/real.py). Run it after a change to any feature, or to how candidates
are made. It takes about 35 minutes on two cores. With --cross-validate it saves nothing, and scores ``cluster`` on
each table with a chooser and a test that were fitted without that table.
"""

import argparse
from pathlib import Path

import numpy as np
from chooser_examples import Example, make_examples
from merge_examples import fit_merge_model
from networks import fit_network
from real_quality import cross_validate

from agrupa.auto import chooser, no_groups
from agrupa.auto.candidates.features import FEATURES
from agrupa.auto.network import Network, load_network

# A problem counts as having groups only if some candidate finds them.
FINDABLE = {"cut": 0.35, "generated": 0.45}
CHOOSER_WEIGHTS = {"cut": 0.05, "generated": 1.0}
TEST_WEIGHTS = {"cut": 0.3, "class": 0.15, "generated": 1.0}


def is_usable(example: Example) -> bool:
    return example.n_classes == 1 or example.scores.max() >= FINDABLE[example.origin]


def fit_chooser(examples: list[Example]) -> Network:
    """Rows without groups teach it to cut as K-means does."""
    examples = [own for own in examples if own.origin != "class"]
    problems = np.repeat(range(len(examples)), [len(own.ks) for own in examples])
    weights = [CHOOSER_WEIGHTS[own.origin] * (1 if own.n_classes > 1 else 0.05) / len(own.ks) for own in examples]
    # On a log scale, since mistakes among the good candidates are the ones that count.
    merits = -np.log1p(10 * np.concatenate([own.scores.max() - own.scores for own in examples]))
    features, importance = np.concatenate([own.features for own in examples]), np.array(weights)[problems]
    return fit_network(
        FEATURES, features, merits, importance, (64, 32), 10, 4, penalty=0.12, blur=0.15, problems=problems
    )


def evidence_of(example: Example, network: Network) -> np.ndarray:
    usual = slice(example.n_usual)
    merits = chooser.merits(example.features[usual], example.rand[usual, usual], network)
    return no_groups.evidence(example.of_sample, example.features[usual], merits)


def fit_test(examples: list[Example], network: Network) -> Network:
    """Single classes of real tables count as having no groups, so that it cannot just tell real from generated."""
    features = np.array([evidence_of(own, network) for own in examples])
    answers, importance = np.array([(own.n_classes > 1, TEST_WEIGHTS[own.origin]) for own in examples]).T
    return fit_network(no_groups.FEATURES, features, answers > 0, importance, (64, 32), 40, 6, penalty=1)


def fit_both(examples: list[Example]) -> dict[str, Network]:
    """With more weight on the public tables, or less blur in the test, they memorise those and gain on no other."""
    network = fit_chooser(examples := [*filter(is_usable, examples)])
    return {"chooser": network, "no_groups": fit_test(examples, network)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cross-validate", action="store_true")
    given = parser.parse_args()
    if given.cross_validate:
        examples = make_examples(given.folder)
        cross_validate(given.folder, lambda left_out: fit_both([own for own in examples if own.source not in left_out]))
    else:
        fit_merge_model().save("merge_model")
        load_network.cache_clear()
        for name, network in fit_both(make_examples(given.folder)).items():
            network.save(name)
