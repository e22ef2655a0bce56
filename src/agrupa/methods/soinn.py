"""The self-organising incremental neural network."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from agrupa.checks import rows_to_fit, rows_to_predict
from agrupa.kernels.nearest import nearest
from agrupa.methods.prototypes import PrototypeClusterer
from agrupa.methods.soinn_groups import Network, edges_among, join_parts, relink, second_threshold
from agrupa.methods.soinn_layer import Layer
from agrupa.options import Seed, check_count, check_number, check_pair, generator, integer_seed, renewed_sample

_SIGNAL_RANGE = (10_000, 100_000)
_PERIOD_RANGE = (25, 250)
_SAMPLE = 4_000


class SOINN(PrototypeClusterer):
    """Grows a graph over the rows; its connected parts are the groups (Shen & Hasegawa 2006).

    A second layer, trained on the nodes of the first, joins parts that lie close. The utility check of an
    insertion and the floor on the second layer's threshold are our reconstruction; ``refine`` is our addition.

    Parameters
    ----------
    period : the inputs between rounds of insertion and noise removal (the paper's lambda). Longer gives more nodes.
        None means a third of the rows, from 25 to 250, and 250 on a stream.
    age_dead : an edge goes once its nodes have won this often without renewing it.
    noise : in (layer one, layer two), a node with one neighbour goes if it has under this share of the mean wins.
    n_signals : the inputs that ``fit`` draws for layer one; None means 10 a row, from 10,000 to 100,000.
    max_nodes : a full layer drops the node that has gone longest without a win to make room for a new one.
    refine : redraw layer one's edges from a bounded sample of the rows, and let layer two only join its parts.
        With False, layer two's own graph is the result, as published.

    Attributes
    ----------
    prototypes_, edges_, prototype_labels_ : the final nodes, the pairs of them that are joined, and their groups.
    first_nodes_ : the nodes of layer one.
    threshold_ : the second layer's threshold; None when no second layer was needed.
    """

    def __init__(
        self,
        *,
        period: int | None = None,
        age_dead: int = 50,
        noise: tuple[float, float] = (1.0, 0.05),
        n_signals: int | None = None,
        max_nodes: int = 1_000,
        refine: bool = True,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.period = period
        self.age_dead = age_dead
        self.noise = noise
        self.n_signals = n_signals
        self.max_nodes = max_nodes
        self.refine = refine
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from random draws of the rows. Groups that win no row are dropped."""
        self._check_options()
        rows, rng = rows_to_fit(self, X), generator(self.random_state)
        self._begin(int(np.clip(len(rows) // 3, *_PERIOD_RANGE)))
        signals = self.n_signals or _round_up(int(np.clip(10 * len(rows), *_SIGNAL_RANGE)), self.period_)
        self._layer.feed(rows, rng.integers(len(rows), size=signals))
        self._remember(rows, rng)
        nodes, edges, groups = self._final_network(rng)
        self.edges_ = edges_among(edges, self._label_rows(rows, nodes, groups)[0])
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Present each row once, in order, to layer one and rebuild layer two. ``labels_`` is for these rows.

        Groups are numbered afresh at each call, and are kept even if none of these rows falls in them.
        """
        self._check_options()
        if hasattr(self, "prototypes_"):
            rows = rows_to_predict(self, X)
        else:
            rows = rows_to_fit(self, X)
            self._begin(_PERIOD_RANGE[1])
        rng = np.random.default_rng([integer_seed(self.random_state), self.n_samples_seen_])
        self._layer.feed(rows, np.arange(len(rows)))
        self._remember(rows, rng)
        nodes, self.edges_, groups = self._final_network(rng)
        self.prototypes_, self.prototype_labels_ = nodes.astype(rows.dtype), groups
        self.labels_ = groups[nearest(rows, self.prototypes_, self.n_jobs)[0]]
        self.n_clusters_ = int(groups.max()) + 1
        return self

    def _check_options(self) -> None:
        check_count(self.age_dead, "age_dead")
        check_count(self.max_nodes, "max_nodes", 3)
        for share in check_pair(self.noise, "noise"):
            check_number(share, "Each of noise")
        for name in ("period", "n_signals"):
            if getattr(self, name) is not None:
                check_count(getattr(self, name), name)

    def _begin(self, usual_period: int) -> None:
        self.period_, self.n_samples_seen_ = self.period or usual_period, 0
        self._layer = Layer(self.n_features_in_, self.max_nodes, self.period_, self.age_dead, self.noise[0])
        self._sample = np.empty((0, self.n_features_in_))

    def _remember(self, X: np.ndarray, rng: np.random.Generator) -> None:
        """Keep a bounded sample in which every row seen so far is equally likely."""
        seen, self.n_samples_seen_ = self.n_samples_seen_, self.n_samples_seen_ + len(X)
        self._sample = renewed_sample(self._sample, seen, X, _SAMPLE if self.refine else 0, rng)

    def _final_network(self, rng: np.random.Generator) -> Network:
        first = self._layer.network()
        if self.refine:
            first = relink(first.nodes, self._sample, rng, self.n_jobs)
        self.first_nodes_, self.threshold_ = first.nodes, second_threshold(first)
        if self.threshold_ is None:
            return first
        layer = Layer(self.n_features_in_, self.max_nodes, self.period_, self.age_dead, self.noise[1], self.threshold_)
        signals = _round_up(max(2_000, 20 * len(first.nodes)), self.period_)
        layer.feed(first.nodes, rng.integers(len(first.nodes), size=signals))
        return join_parts(first, layer.network(), self._sample, self.n_jobs) if self.refine else layer.network()


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
