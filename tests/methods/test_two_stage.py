import numpy as np
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from agrupa import ABSOM, ASCA, ASCAK, SOINAK, SOINN, SOM, SOMAK, SOMK, AntKMeans, TwoStage
from agrupa.methods.choose_centres import davies_bouldin, merge_centres
from agrupa.methods.denoise import isolated_rows

every_hybrid = pytest.mark.parametrize("hybrid", [SOMK, SOMAK, ASCAK, SOINAK])
X, TRUTH = make_blobs(600, centers=[[0, 0], [12, 0], [0, 14]], random_state=0)


@every_hybrid
@pytest.mark.parametrize("columns", [2, 10, 50])
def test_finds_k_on_separated_groups(hybrid, columns):
    found = 0
    for seed in range(10):
        k = 2 + seed % 6
        centres = np.random.default_rng(seed).normal(size=(k, columns))
        gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
        rows, _ = make_blobs(600, centers=centres * 10 / gaps[gaps > 0].min(), random_state=seed)
        found += hybrid().fit(rows).n_clusters_ == k
    assert found >= 9


@every_hybrid
def test_finds_groups_so_tight_that_each_has_one_prototype(hybrid):
    assert hybrid().fit(np.repeat([[0.0, 0], [1, 0], [0, 9]], 100, axis=0)).n_clusters_ == 3


def test_two_near_groups_beside_a_far_one_are_told_apart_against_the_index():
    fitted = SOMK().fit(make_blobs(900, centers=[[0, 0], [8, 0], [900, 0]], random_state=0)[0])
    assert fitted.davies_bouldin_[2] < fitted.davies_bouldin_[3]
    assert fitted.n_clusters_ == 3


def test_the_index_chooses_among_overlapping_groups():
    fitted = SOMK(max_clusters=6).fit(make_blobs(900, centers=[[0, 0], [4, 0], [2, 3.5]], random_state=0)[0])
    assert list(fitted.davies_bouldin_) == [2, 3, 4, 5, 6]
    assert fitted.n_clusters_ == min(fitted.davies_bouldin_, key=fitted.davies_bouldin_.get) == 3


@every_hybrid
@pytest.mark.parametrize("k", [1, 2, 7, 150])
def test_a_given_k_is_kept(hybrid, k):
    fitted = hybrid(k, second=AntKMeans(n_iter=1)).fit(X)
    assert fitted.n_clusters_ == len(np.unique(fitted.labels_)) == len(fitted.cluster_centers_) == k
    assert fitted.prototype_weights_.sum() == len(X)


def test_ants_only_improve_on_kmeans_in_the_second_stage():
    rows = np.random.default_rng(0).random((800, 2))
    assert SOMAK(12).fit(rows).second_.inertia_ < SOMK(12).fit(rows).second_.inertia_


def test_davies_bouldin_of_a_worked_example():
    # Spreads sqrt((3 * 1 + 1 * 9) / 4) and 1, centres 10 apart.
    rows, centres = np.array([[0.0], [4], [10], [12]]), np.array([[1.0], [11]])
    index = davies_bouldin(rows, np.array([3.0, 1, 1, 1]), centres, np.array([0, 0, 1, 1]))
    assert index == pytest.approx((3**0.5 + 1) / 10)


def test_merging_centres_weighs_distance_by_size():
    assert merge_centres(np.array([[0.0], [1], [5]]), np.array([100, 99, 1]), 2).tolist() == [[0], [1.04]]


@pytest.mark.parametrize("first", [SOM(), ABSOM(), SOINN(), ASCA(), AntKMeans(20, n_iter=1)], ids=repr)
@pytest.mark.parametrize("second", [KMeans(3), KMeans(None), AntKMeans(3, n_iter=1)], ids=repr)
def test_any_first_stage_goes_with_a_second(first, second):
    fitted = TwoStage(first, second).fit(X)
    assert adjusted_rand_score(TRUTH, fitted.labels_) > 0.99
    assert not hasattr(first, "prototypes_")


def test_too_few_prototypes_are_replaced_by_rows():
    assert TwoStage(SOM((2, 1)), KMeans(5)).fit(X).n_clusters_ == 5


def test_a_second_stage_without_weights_warns_and_can_keep_rings_whole():
    rings, truth = make_circles(1000, noise=0.03, factor=0.3, random_state=0)
    with pytest.warns(UserWarning, match="AgglomerativeClustering takes no sample_weight"):
        labels = TwoStage(SOINN(), AgglomerativeClustering(2, linkage="single")).fit_predict(rings)
    assert adjusted_rand_score(truth, labels) == 1


def test_the_noise_of_a_second_stage_is_labelled_minus_one():
    rows = np.vstack([X, [[60, 60]]])
    fitted = TwoStage(AntKMeans(30, n_iter=0), DBSCAN(3, min_samples=20)).fit(rows)
    assert (fitted.n_clusters_, len(fitted.cluster_centers_), fitted.labels_[-1]) == (3, 3, -1)
    with pytest.raises(ValueError, match="every prototype for noise"):
        TwoStage(SOM(), DBSCAN(min_samples=9999)).fit(rows)
    with pytest.raises(ValueError, match="DBSCAN takes no n_clusters"):
        TwoStage(SOM(), DBSCAN(), n_clusters=3).fit(rows)


def test_assigning_by_centroid_keeps_only_the_centres():
    fitted = SOMK(assign="centroid").fit(X)
    np.testing.assert_allclose(fitted.prototypes_, fitted.second_.cluster_centers_)
    assert adjusted_rand_score(TRUTH, fitted.labels_) == 1


def test_isolated_rows_equal_the_plain_rule():
    tenth = np.sort(np.linalg.norm(X[:, None] - X, axis=2))[:, 10]
    low, high = np.quantile(tenth, [0.25, 0.75])
    np.testing.assert_array_equal(isolated_rows(X, np.random.default_rng(0)), tenth > 2.5 * high - 1.5 * low)


@every_hybrid
def test_denoising_keeps_far_strays_from_taking_a_group(hybrid):
    rows = np.vstack([X, np.random.default_rng(0).uniform(500, 900, (6, 2))])
    fitted = hybrid(3, denoise=True).fit(rows)
    assert fitted.noise_[-6:].all()
    assert adjusted_rand_score(TRUTH, fitted.labels_[:-6]) == 1


def test_tuning_repairs_a_poor_first_stage():
    poor = ASCA(merge_factor=50)
    tuned = ASCAK(first=poor, second=AntKMeans(n_iter=1), tune=True).fit(X)
    assert (ASCAK(first=poor).fit(X).n_clusters_, tuned.n_clusters_) == (1, 3)
    assert tuned.first_.merge_factor == tuned.tuned_params_["merge_factor"]


@pytest.mark.parametrize("hybrid", [SOMK, SOINAK])
def test_tuning_never_lowers_the_silhouette_and_ignores_threads(hybrid):
    rows = np.random.default_rng(0).random((200, 2))
    one, two = (hybrid(4, tune=True, n_jobs=n_jobs).fit_predict(rows) for n_jobs in (1, 2))
    np.testing.assert_array_equal(one, two)
    assert silhouette_score(rows, one) >= silhouette_score(rows, hybrid(4).fit_predict(rows))


def test_works_in_a_grid_search_over_a_pipeline():
    grid = {"somk__n_clusters": [2, 3, 5], "somk__first__final_sigma": [0.5, 1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SOMK(first=SOM())), grid, scoring="adjusted_rand_score", cv=2)
    assert search.fit(X, TRUTH).best_params_["somk__n_clusters"] == 3
