import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_normal

from agrupa.kernels.gaussians import cholesky, log_densities, to_shares, weighted_moments


def test_log_densities_equal_scipy():
    rng = np.random.default_rng(0)
    X, means, roots = rng.normal(size=(700, 3)), rng.normal(size=(2, 3)), rng.normal(size=(2, 3, 6))
    covariances = roots @ roots.transpose(0, 2, 1)
    offsets = -np.linalg.slogdet(2 * np.pi * covariances)[1] / 2
    out = np.empty((2, 700))
    log_densities(X.T.copy(), means, np.linalg.cholesky(covariances), offsets, out)
    np.testing.assert_allclose(out, [multivariate_normal(means[g], covariances[g]).logpdf(X) for g in range(2)])


def test_cholesky_equals_numpy():
    root = np.random.default_rng(0).normal(size=(5, 9))
    matrix = root @ root.T
    np.testing.assert_allclose(cholesky.py_func(matrix), np.linalg.slogdet(root @ root.T)[1])
    np.testing.assert_allclose(np.tril(matrix), np.linalg.cholesky(root @ root.T))


def test_shares_equal_a_softmax_but_for_negligible_ones():
    scores = 5 * np.random.default_rng(0).normal(size=(4, 50))
    expected = softmax(scores, axis=0)
    to_shares(scores)
    np.testing.assert_allclose(scores, expected, atol=0.008)
    np.testing.assert_allclose(scores.sum(axis=0), 1)


def test_weighted_moments_equal_numpy():
    rng = np.random.default_rng(0)
    columns, shares = 1e6 + rng.normal(size=(3, 90)), rng.normal(size=(2, 90)).clip(0)
    sizes, means, scatters = np.empty(2), np.empty((2, 3)), np.empty((2, 3, 3))
    weighted_moments(columns, shares, sizes, means, scatters)
    for g in range(2):
        np.testing.assert_allclose(means[g], np.average(columns, axis=1, weights=shares[g]))
        np.testing.assert_allclose(scatters[g] / sizes[g], np.cov(columns, aweights=shares[g], bias=True))
