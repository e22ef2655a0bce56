"""What the families of problems share."""

import numpy as np

Rng = np.random.Generator
Problem = tuple[np.ndarray, np.ndarray]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def rotation(rng: Rng, d: int) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def stack(parts: list[np.ndarray]) -> Problem:
    return np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def standardise(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-12)


def group_sizes(rng: Rng, k: int, low: int, high: int, scale: float) -> np.ndarray:
    imbalance = rng.choice([0, 0.3, 0.8])
    return np.maximum(scale * log_uniform(rng, low, high) * rng.lognormal(0, imbalance, k), 17).astype(int)


def with_noise(rng: Rng, X: np.ndarray, y: np.ndarray, least: float = 0.03, most: float = 0.2) -> Problem:
    count, margin = int(len(X) * rng.uniform(least, most)), 0.05 * np.ptp(X, axis=0)
    noise = rng.uniform(X.min(axis=0) - margin, X.max(axis=0) + margin, (count, X.shape[1]))
    return np.vstack([X, noise]), np.r_[y, np.full(count, -1)]
