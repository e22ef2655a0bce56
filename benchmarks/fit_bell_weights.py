"""Fit ``agrupa.auto.valleys.BELL_WEIGHTS`` on generated problems: python benchmarks/fit_bell_weights.py

An example is a border with no clear valley that the search would have to decide, had it decided all
earlier ones rightly. The answer is whether its two pieces belong to different true groups.
"""

from collections.abc import Iterator

import numpy as np
from problems import TUNING_SEEDS, collection
from sklearn.linear_model import LogisticRegression

from agrupa.auto.gaps import split_at_gaps
from agrupa.auto.labels import cross_counts, rows_by_label
from agrupa.auto.pieces import find_pieces
from agrupa.auto.sample import draw_sample
from agrupa.auto.search import usual_smallest
from agrupa.auto.valleys import Region
from agrupa.kernels.nearest import nearest


def examples(X: np.ndarray, y: np.ndarray) -> Iterator[tuple[np.ndarray, bool, float]]:
    rng = np.random.default_rng(0)
    sample = draw_sample(X, rng, None)
    graph, smallest, truth = sample.graph, usual_smallest(sample), y[nearest(sample.rows, X)[0]]
    for rows in rows_by_label(split_at_gaps(graph, smallest)):
        if len(rows) < 3 * smallest:
            continue
        axes = graph.main_axes(sample.points, rows)
        pieces = find_pieces(axes, graph.among(rows), smallest, rng)
        region, owner = Region(graph, rows, axes, pieces), cross_counts(pieces, truth[rows] + 1).argmax(axis=1)
        apart = (owner[:, None] != owner) & (owner[:, None] * owner > 0)  # 0 is background noise
        for pair in region.join(apart.__getitem__)[1]:
            if not region.has_valley(pair):
                # Problems count about equally; a false split costs more than a missed one, most with no groups.
                weight = np.sqrt(len(rows) / len(truth)) / max(3, pieces.max()) ** (1 if apart[pair] else 0.5)
                yield region.bell_signs(pair)[1:], apart[pair], weight * (1 if y.any() else 3)


if __name__ == "__main__":
    found = [example for _, X, y in collection(TUNING_SEEDS) for example in examples(X, y)]
    signs, answers, weights = map(np.array, zip(*found, strict=True))
    model = LogisticRegression(max_iter=500).fit(signs, answers, weights / weights.mean())
    print(f"{len(answers)} borders:", np.r_[model.intercept_, model.coef_[0]].round(2).tolist())
