import numba
import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from agrupa.kernels.gaussians import cholesky, expected_shares, weighted_moments
from agrupa.kernels.simd import padded


def with_room(array):
    roomy = padded(*array.shape)
    roomy[..., : array.shape[-1]] = array
    return roomy


@pytest.mark.parametrize("d", [1, 3, 24])
def test_shares_equal_scipy_but_for_negligible_ones(d):
    rng = np.random.default_rng(0)
    X, means, roots = rng.normal(size=(70, d)), rng.normal(size=(3, d)), rng.normal(size=(3, d, 2 * d))
    covariances = roots @ roots.transpose(0, 2, 1)
    scores = np.array([multivariate_normal(means[g], covariances[g]).logpdf(X) for g in range(3)])
    scores[scores < scores.max(axis=0) - 6] = -np.inf
    factors, shares = with_room(np.linalg.cholesky(covariances, upper=True)), padded(3, 70)
    expected_shares(with_room(X.T), means, factors, -np.linalg.slogdet(covariances)[1] / 2, shares)
    np.testing.assert_allclose(shares[:, :70], softmax(scores, axis=0))


@numba.njit
def factorise(matrix):
    return cholesky(matrix)


@pytest.mark.parametrize("d", [1, 5, 16, 24, 32])
def test_cholesky_equals_numpy_and_solves_for_a_further_column(d):
    root, column = np.split(np.random.default_rng(0).normal(size=(d, 2 * d + 1)), [-1], axis=1)
    matrix, lower = with_room(np.hstack([root @ root.T, column])), np.linalg.cholesky(root @ root.T)
    np.testing.assert_allclose(factorise(matrix), np.linalg.slogdet(root @ root.T)[1])
    np.testing.assert_allclose(np.triu(matrix[:, :d]), lower.T)
    np.testing.assert_allclose(matrix[:, d], np.linalg.solve(lower, column[:, 0]))


@pytest.mark.parametrize("d", [1, 3, 9])
def test_weighted_moments_equal_numpy(d):
    rng = np.random.default_rng(0)
    columns, shares = 1e6 + rng.normal(size=(d, 90)), rng.normal(size=(2, 90)).clip(0)
    shares[0, 10:70] = 0
    sizes, means, scatters = np.empty(2), np.empty((2, d)), np.empty((2, d, d))
    weighted_moments(with_room(columns), with_room(shares), sizes, means, scatters)
    for g in range(2):
        np.testing.assert_allclose(means[g], np.average(columns, axis=1, weights=shares[g]))
        np.testing.assert_allclose(scatters[g] / sizes[g], np.cov(columns, aweights=shares[g], bias=True))
