"""The rows on which candidates are fitted and compared."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.neighbour_graph import Graph, neighbour_graph
from agrupa.auto.sample import CANDIDATE_ROWS, MOST_AXES, Sample

NEIGHBOURS = 20


class Space(NamedTuple):
    scores: np.ndarray  # (rows, axes) float32 principal scores, the leading axis first
    graph: Graph

    @property
    def neighbours(self) -> np.ndarray:
        return self.graph.neighbours[:, : min(NEIGHBOURS, max(len(self.scores) // 8, 3))]


def principal_space(sample: Sample, rng: np.random.Generator) -> Space:
    rows = sample.filled[:CANDIDATE_ROWS]
    scores = (rows - rows.mean(axis=0)) @ sample.axes
    if sample.relevant.sum() > MOST_AXES:  # among many columns, a row's direction tells more than its length
        scores /= np.linalg.norm(scores, axis=1, keepdims=True) + 1e-12
    variances = scores.var(axis=0)
    scores = scores[:, : max(np.count_nonzero(variances > 1e-6 * variances[0]), 1)] / (variances.sum() ** 0.5 or 1)
    # Equal rows would all choose the same neighbours.
    graph = neighbour_graph(scores + 1e-3 * rng.standard_normal(scores.shape), sample.n_jobs)
    return Space(np.ascontiguousarray(scores, np.float32), graph)
