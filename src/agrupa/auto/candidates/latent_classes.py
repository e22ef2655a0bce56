"""A mixture in which columns are independent within a group, each with the likelihood of its kind.

This is latent class analysis (Lazarsfeld & Henry 1968). Categories, flags and ratings are multinomial, and numbers
Gaussian. A count is a flag for its lowest value and a Gaussian for the others. A missing cell is left out of the sum.
"""

import numpy as np

from agrupa.auto.candidates.em import expectation_maximisation
from agrupa.auto.sample import CANDIDATE_ROWS, MEASURED, Sample

_MOST_FEATURES, _MOST_NUMBERS, _MOST_RANKS = 320, 100, 12
_PRIOR_ROWS, _PRIOR_VARIANCE_ROWS = 2.0, 10.0
_LEAST_VARIANCE = 0.01  # of the column's own; a group of tied values would have none


class LatentClasses:
    def __init__(self, sample: Sample, scores: np.ndarray) -> None:
        """Very many numbers are replaced by the principal ``scores``."""
        values, kinds = sample.values[:CANDIDATE_ROWS], sample.kinds
        weights = np.array([column.weight for column in sample.columns])[sample.encoding.sources[sample.order]]
        used, measured = sample.relevant.copy(), np.isin(kinds, MEASURED)
        numbers, answers = [], []  # each with the weight of its terms
        if (used & measured).sum() > _MOST_NUMBERS:
            numbers, used = [(column, 1.0) for column in scores.T], used & ~measured
        kept = np.argsort(-sample.filled[:CANDIDATE_ROWS].var(axis=0) * used, kind="stable")[:_MOST_FEATURES]
        kept = np.sort(kept[used[kept]])
        for variable in np.unique(sample.variables[kept]):
            own = kept[sample.variables[kept] == variable]
            cells, kind, weight = values[:, own], kinds[own[0]], weights[own[0]]
            present, raised = ~np.isnan(cells[:, :1]), cells > np.fmin.reduce(cells)
            if kind == "ordered" and len(ranks := np.unique(cells[present])) <= _MOST_RANKS:
                answers.append((cells == ranks, weight))
                continue
            if kind not in ("number", "ordered"):
                answers.append((np.hstack([raised, present & ~raised.any(axis=1, keepdims=True)]), weight))
            if kind in ("number", "ordered", "count"):
                numbers.append((np.where(raised[:, 0] | (kind != "count"), cells[:, 0], np.nan), weight))

        gaussian = np.reshape([column for column, _ in numbers], (-1, len(values))).T
        present = ~np.isnan(gaussian)
        counts = np.maximum(present.sum(axis=0), 1)
        gaussian = np.where(present, gaussian - np.nansum(gaussian, axis=0) / counts, 0)
        gaussian /= np.sqrt(np.square(gaussian).sum(axis=0) / counts) + 1e-12
        # The log likelihood is linear in these, so that each half of an EM step is one matrix product.
        self.statistics = np.hstack([gaussian, gaussian**2, present, *(own for own, _ in answers)], dtype=np.float32)
        widths = np.array([own.shape[1] for own, _ in answers], int)
        self.weights = np.r_[np.tile([w for _, w in numbers], 3), np.repeat([w for _, w in answers], widths)]
        self._n_numbers, self._starts, self._widths = len(numbers), widths.cumsum() - widths, widths
        totals = self.statistics.sum(axis=0, dtype=np.float64)[None]
        self._usual = self._shares(totals[:, 3 * len(numbers) :] + 0.5)
        self.one_group = float((totals * self.coefficients(totals, np.ones(1))).sum())
        self.n_parameters = 2 * len(numbers) + widths.sum() - len(widths)

    def fit(self, labels: np.ndarray) -> np.ndarray:
        return expectation_maximisation(self.statistics, labels, lambda *sums: (self.coefficients(*sums), 0))

    def coefficients(self, sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """(groups, statistics): from each group's sums, the factor of each statistic in its log likelihood."""
        first, second, counts, answers = np.split(sums, self._n_numbers * np.arange(1, 4), axis=1)
        means = first / (counts + 0.1)
        scatter = np.maximum(second - means * first, 0)
        pooled = (scatter.sum(axis=0) + 1) / (counts.sum(axis=0) + 1)
        variances = (scatter + _PRIOR_VARIANCE_ROWS * pooled) / (counts + _PRIOR_VARIANCE_ROWS) + _LEAST_VARIANCE
        constants = -(means * means / variances + np.log(variances)) / 2
        shares = self._shares(answers + _PRIOR_ROWS * self._usual)
        return np.hstack([means / variances, -0.5 / variances, constants, np.log(shares)]) * self.weights

    def _shares(self, counts: np.ndarray) -> np.ndarray:
        """Of each answer among those to its question."""
        if not counts.size:
            return counts
        return counts / np.add.reduceat(counts, self._starts, axis=1).repeat(self._widths, axis=1)
