"""Fit the small networks that ``agrupa.auto.network`` evaluates."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from agrupa.auto.network import MOST_DEVIATIONS, Network


def means_within(problems: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (np.bincount(problems, values) / np.bincount(problems))[problems]


def fit_network(
    names: list[str],
    features: np.ndarray,
    answers: np.ndarray,
    importance: np.ndarray,
    hidden: tuple[int, ...],
    epochs: int,
    count: int,
    penalty: float,
    blur: float = 0.3,
    problems: np.ndarray | None = None,
) -> Network:
    """The mean of ``count`` perceptrons. It gives log odds if the answers are true or false.

    With the number of each row's problem, it learns only how the answers differ within a problem.
    """
    assert len(names) == features.shape[1]
    mean, deviation = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float) + 1e-6
    features = ((features - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS).astype(np.float32)

    def fit_one(seed: int) -> list[np.ndarray]:
        rng, kind = np.random.default_rng(seed), MLPClassifier if answers.dtype == bool else MLPRegressor
        model = kind(hidden_layer_sizes=hidden, alpha=penalty, batch_size=min(512, len(answers) // 30), warm_start=True)
        warnings.simplefilter("ignore", ConvergenceWarning)
        targets = answers if problems is None else answers - means_within(problems, answers)
        for rate in 3e-3 * np.linspace(1, 0.1, epochs) ** 2:
            # Blurred features keep the network from leaning on fine details of the problems.
            blurred = features + blur * rng.standard_normal(features.shape, np.float32)
            if problems is not None:
                blurred += 1.5 * blur * rng.standard_normal((problems.max() + 1, len(names)), np.float32)[problems]
                if hasattr(model, "coefs_"):
                    targets = answers + means_within(problems, model.predict(blurred) - answers)
            model.set_params(max_iter=1, learning_rate_init=rate, random_state=rng.integers(2**31))
            model.fit(blurred, targets, sample_weight=importance / importance.mean())
        return [np.atleast_2d(array) for layer in zip(model.coefs_, model.intercepts_, strict=True) for array in layer]

    fits = Parallel(-1)(delayed(fit_one)(seed) for seed in range(count))
    return Network(names, mean, deviation, [np.array(part) for part in zip(*fits, strict=True)])
