"""What the chooser is told of each candidate. No feature depends on the units of the rows."""

from collections.abc import Sequence

import numpy as np

from agrupa.auto.candidates.pool import DENSITY, FAMILIES, Candidate, Pool
from agrupa.auto.density.search import DensitySearch
from agrupa.kernels.graphs import pairs_together
from agrupa.kernels.neighbours import k_nearest
from agrupa.kernels.sums import label_sums
from agrupa.matrix.labels import cross_counts

MEASURES = (
    *("k", "evenness", "smallest", "largest", "explained", "calinski_harabasz", "silhouette", "worst_silhouette"),
    *("border_rows", "most_border_rows", "separation", "least_separation", "spread_ratio"),
    *("near_kept", "kept", "modularity", "conductance", "most_conductance", "strongest_link", "thinning"),
    *(
        "class_gain",
        "class_fit",
        "class_bic",
        "shared_gain",
        "shared_fit",
        "shared_bic",
        "residual_axis",
        "kept_without_ties",
        "modularity_without_ties",
    ),
)
_PEERS = (*FAMILIES[:5], "density")
AGREEMENTS = (*(f"best_with_{name}" for name in _PEERS), "best_with_others", "with_same_k", "with_all")
TABLE = (
    *("n_rows", "dimension", "share_of_answers", "share_of_categories"),
    *("density_k", "highest_joined", "lowest_apart", "highest_apart"),
)
_SLOPES = "explained", "class_fit", "shared_fit", "silhouette", "modularity", "least_separation"
FEATURES = [
    *MEASURES,
    *AGREEMENTS,
    *(f"{name}_below_best" for name in (*MEASURES[5:], *AGREEMENTS)),
    *(f"{name}_{side}" for side in ("over_fewer", "over_more") for name in _SLOPES),
    *("k_over_density", "inside_density", "around_density"),
    *FAMILIES,
    *TABLE,
]
_AGREEMENT_ROWS, _MOST_ODDS = 1_000, 12


def measure(pool: Pool, labels: np.ndarray) -> list[float]:
    """The ``MEASURES`` of one partition."""
    X, neighbours, n, k = pool.space.scores, pool.space.neighbours, len(labels), labels.max() + 1
    sums, sizes = label_sums(X, labels, k)
    means, shares = sums / sizes[:, None], sizes / n
    entropy, explained = -shares @ np.log(shares), min(shares @ np.square(means).sum(axis=1), 1 - 1e-4)

    # Along the line from a row's mean to the nearest other, the row's place is 1 at its own and 0 half way.
    index, squared = k_nearest(X, means, 2, 1)
    wrong, offsets = index[:, 0] != labels, X - means.astype(np.float32)[labels]
    rival, own = np.where(wrong, index[:, 0], index[:, 1]), np.einsum("ij,ij->i", offsets, offsets) + 1e-9
    other = np.where(wrong, squared[:, 0], squared[:, 1]) + 1e-9
    lengths = np.square(means).sum(axis=1)
    place = (other - own) / np.maximum((lengths[:, None] + lengths - 2 * means @ means.T)[labels, rival], 1e-9)
    silhouettes = np.bincount(labels, (other**0.5 - own**0.5) / np.maximum(other, own) ** 0.5) / sizes
    border = np.log((np.bincount(labels, place < 0.2) + 0.5) / (np.bincount(labels, abs(place - 1) < 0.2) + 1))
    separation = -np.log(np.bincount(labels, np.square(place - 1)) / sizes + 1e-3) / 2
    spreads = np.log(np.bincount(labels, own) / sizes + 1e-3)

    same = labels[neighbours] == labels[:, None]
    links = cross_counts(labels[:, None], labels[neighbours], (k, k))
    links = (links + links.T) / (2 * same.size)
    volumes, inside = links.sum(axis=1), links.diagonal().copy()
    np.fill_diagonal(links, 0)
    conductance = (volumes - inside) / np.minimum(volumes, 1 - volumes + 1e-9)
    foreign, sparsity = 1 - same.mean(axis=1), pool.space.graph.sparsity
    sparsity = sparsity - (np.bincount(labels, sparsity) / sizes)[labels]

    # Any combination of answers stands apart from the others, unless their ties are spread.
    untied = pool.sample.graph.neighbours[:n]
    n_kept = np.count_nonzero((labels.take(untied, mode="clip") == labels[:, None]) & (untied < n))
    kept = (n_kept + 1) / (np.count_nonzero(untied < n) + 1)

    classes, shared, price = pool.classes, pool.shared, (k - 1) * np.log(n) / (2 * n)
    totals = label_sums(classes.statistics, labels, k)[0]
    class_gain = ((totals * classes.coefficients(totals, sizes)).sum() - classes.one_group) / n
    within = np.linalg.eigvalsh(shared.covariance(means[:, : shared.X.shape[1]], sizes)).clip(1e-9)
    shared_gain = (np.linalg.slogdet(shared.scatter / n)[1] - np.log(within).sum()) / 2
    gains = np.array([[class_gain], [shared_gain]]) - [0, entropy, entropy]
    gains[:, 2] -= price * np.array([classes.n_parameters, len(within)])
    return [
        *(np.log(k), entropy / np.log(k), np.log(sizes.min() * k / n), shares.max(), -np.log1p(-explained)),
        np.log(explained / (1 - explained) * max(n - k, 1) / (k - 1) + 1e-3),
        *(shares @ silhouettes, silhouettes.min(), shares @ border, border.max()),
        *(shares @ separation, separation.min(), np.sqrt(shares @ np.square(spreads - shares @ spreads))),
        *(-np.log(1.003 - same[:, :3].mean()), -np.log(1.003 - same.mean()), inside.sum() - volumes @ volumes),
        *np.log(0.003 + np.array([conductance.mean(), conductance.max(), (links / volumes).max()])),
        np.arcsinh(foreign @ sparsity / (foreign.sum() + 1)),
        *np.arcsinh(gains).ravel(),
        *(np.log(within[-1] / within.sum()), -np.log(1.003 - kept), kept - shares @ shares),
    ]


def agreement(candidates: Sequence[Candidate]) -> tuple[np.ndarray, np.ndarray]:
    """For each two candidates: their adjusted Rand index, and the share of the first's pairs that the second keeps."""
    partitions, pairs = np.array([own.labels[:_AGREEMENT_ROWS] for own in candidates]), np.empty((len(candidates),) * 2)
    width, n = partitions.max() + 1, partitions.shape[1]
    pairs_together(partitions, np.zeros(width * width, np.intp), width, pairs)
    own = pairs.diagonal()
    chance = np.outer(own, own) / (n * (n - 1) / 2)
    return (pairs - chance) / ((own[:, None] + own) / 2 - chance + 1e-9), pairs / (own[:, None] + 1e-9)


def table_features(pool: Pool, density: DensitySearch) -> np.ndarray:
    sample, (groups, joined, apart) = pool.sample, density.joins[0]
    kinds = sample.kinds[np.unique(sample.variables, return_index=True)[1]][
        np.unique(sample.variables[sample.relevant])
    ]
    odds = [joined, apart.min(initial=np.inf), apart.max() if len(apart) else np.inf] if groups.any() else [joined] * 3
    return np.r_[
        np.log([len(pool.space.scores), pool.space.graph.dimension()]),
        np.isin(kinds, ("ordered", "yes/no", "category")).mean(),
        np.mean(kinds == "category"),
        np.log(groups.max() + 1),
        np.clip(odds, -_MOST_ODDS, _MOST_ODDS),
    ]


def describe(
    candidates: Sequence[Candidate], measures: np.ndarray, table: np.ndarray, n_usual: int
) -> tuple[np.ndarray, np.ndarray]:
    """The ``FEATURES`` of each candidate, and their adjusted Rand indices. The first ``n_usual`` are the yardstick."""
    rand, kept = agreement(candidates)
    ks, names = np.array([own.k for own in candidates]), np.array([own.family for own in candidates])
    peer = np.array([_PEERS.index("density" if name in DENSITY else name) for name in names])
    usual = np.arange(len(ks)) < n_usual
    unlike = (peer[:, None] != peer) & usual
    best = np.array([(rand * (unlike & (peer == one))).max(axis=1) for one in range(len(_PEERS))]).T
    others = best.sum(axis=1) / np.maximum((best > 0).sum(axis=1), 1)
    best = np.where(best > 0, best, others[:, None])
    alike = unlike * np.exp(-np.square(np.log(ks[:, None] / ks) / 0.15)) + 1e-9 * unlike + 1e-12
    own = np.column_stack([measures, best, others, (rand * alike).sum(1) / alike.sum(1), rand[:, usual].mean(axis=1)])

    # Against the K-means partitions with the next fewer and the next more groups.
    sweep = np.flatnonzero(usual & (peer == (0 if (usual & (peer == 0)).any() else peer[0])))
    sweep, sloped = sweep[np.argsort(ks[sweep], kind="stable")], measures[:, [*map(MEASURES.index, _SLOPES)]]
    slopes = []
    for places in (ks[sweep].searchsorted(ks) - 1, ks[sweep].searchsorted(ks, "right")):
        beside = sweep[places.clip(0, len(sweep) - 1)]
        slopes.append((sloped - sloped[beside]) * (places == places.clip(0, len(sweep) - 1))[:, None])
    by_density = (kept[:, 0], kept[0]) if names[0] == "density" else (np.ones(len(ks)), own[:, 3] ** 2)
    columns = [own, (own - own[usual].max(axis=0))[:, 5:], *slopes, np.log(ks) - table[TABLE.index("density_k")]]
    return np.column_stack([*columns, *by_density, names[:, None] == FAMILIES, np.tile(table, (len(ks), 1))]), rand
