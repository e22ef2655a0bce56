from itertools import count

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import agrupa
from agrupa.experiments import fitting, workers
from agrupa.experiments.catalogue import list_methods
from agrupa.experiments.fitting import Fitter
from agrupa.experiments.protocol import Plan, Problem, cross_validate
from agrupa.experiments.two_stage_study import paper_methods

X, y = make_blobs(90, centers=[[0, 0], [20, 0], [10, 17]], random_state=0)
TABLE = pd.DataFrame(X, columns=["a", "b"]).assign(kind=np.array(["x", "y", "z"])[y])
FEW = {"runs": 2, "folds": 3, "n_jobs": 1}


class Scripted(ClusterMixin, BaseEstimator):
    def __init__(self, rule):
        self.rule = rule

    def fit(self, X, y=None):
        self.labels_ = self.rule(X)
        return self


@given(st.integers(4, 200), st.integers(2, 4), st.integers(0, 1000))
def test_each_row_is_tested_once_in_a_run_and_never_trained_on_then(n, folds, seed):
    splits = [Plan(1, folds, seed).split(n, 0, fold) for fold in range(folds)]
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(n))
    assert all(sorted([*train, *test]) == list(range(n)) for train, test in splits)


def test_a_run_is_the_mean_of_its_test_folds():
    plan, one_group = Plan(2, 3), Scripted(lambda rows: np.zeros(len(rows), int))
    runs = cross_validate({"set": Problem(X, y, {"one": one_group})}, plan, 1, None).runs
    for run in range(2):
        shares = np.array([np.bincount(y[plan.split(90, run, fold)[1]]) / 30 for fold in range(3)])
        found = runs.loc["set", "one", run]
        assert found["entropy"] == pytest.approx(-(shares * np.log2(shares)).sum(axis=1).mean())
        assert (found["purity"], found["ari"], found["k"]) == (pytest.approx(shares.max(axis=1).mean()), 0, 1)
    assert runs["entropy"].nunique() == 2


def test_any_clusterer_is_scored_with_or_without_predict():
    methods = [KMeans(2), AgglomerativeClustering(3), GaussianMixture(3), make_pipeline(StandardScaler(), KMeans(3))]
    found = agrupa.compare(X, y, [*methods, "kmeans", DBSCAN(1e-9)], **FEW)
    assert found.table["k"].to_dict() == dict.fromkeys(found.best, 3) | {"KMeans": 2, "DBSCAN": 0}
    assert found.best == ["AgglomerativeClustering", "GaussianMixture", "Pipeline", "KMeans 2"]
    assert found.table.loc["Pipeline"].tolist()[:5] == [0, 1, 1, 1, 1]
    assert "AgglomerativeClustering has the highest ARI, 1.000." in str(found)
    assert not hasattr(methods[0], "labels_")
    assert [label.get_text() for label in found.plot("k").get_yticklabels()] == found.table.index.tolist()


def test_without_a_truth_a_random_method_is_poor_and_unstable():
    dice = Scripted(lambda rows: np.random.default_rng(int(abs(rows[0, 0]) * 1e6)).integers(3, size=len(rows)))
    found = agrupa.compare(X, methods={"dice": dice, "means": KMeans(3), "one": KMeans(1)}, **FEW)
    assert found.best == ["means"]
    assert found.table.loc["means", "stability"] == 1
    assert found.table.loc["dice", "stability"] < 0.1
    assert found.table.loc["dice", "silhouette"] < 0.1 < 0.8 < found.table.loc["means", "silhouette"]
    assert "has no silhouette: one." in found.conclusion()[-1]


def test_k_is_the_classes_or_as_asked_or_found():
    def k_of(**options):
        return agrupa.compare(X, y == 0, "kmeans,somk", runs=1, folds=2, **options).table["k"].tolist()

    assert (k_of(), k_of(n_clusters=4), k_of(find_k=True)) == ([2, 2], [4, 4], [3, 3])


@pytest.mark.parametrize("truth", [y, None])
def test_a_failing_method_loses_only_its_own_runs(truth):
    calls = count()

    def late_failure(rows):
        rows[:] = 0  # nor may it spoil the rows of the others
        return np.arange(len(rows)) % 2 // (1 if next(calls) != 5 else None)

    methods = {"once": Scripted(late_failure), "short": Scripted(lambda rows: [0]), "fine": KMeans(3)}
    found = agrupa.compare(X, truth, methods, **FEW)
    assert found.summary.xs("k", level="measure")["runs"].to_dict() == {"once": 1, "short": 0, "fine": 2}
    assert found.failures["once"].startswith("failed in 1 of 6 fits: TypeError")
    assert "a whole number for each row" in found.failures["short"]
    assert found.best[0] == "fine"


def test_a_warning_becomes_one_note():
    found = agrupa.compare(np.repeat(X[:2], 10, axis=0), methods=[KMeans(3)], scale="none", **FEW)
    assert found.notes[-1].startswith("KMeans warned in 6 of 6 fits: Number of distinct clusters")


def test_no_method_sees_the_truth():
    seen = []
    spy = Scripted(lambda rows: seen.append(rows) or np.zeros(len(rows), int))
    for table, truth in ((TABLE, "Kind"), (TABLE[["a", "b"]], y)):
        agrupa.compare(table, truth, [spy], **FEW)
    assert np.array_equal(seen[-1], seen[-7])
    assert {rows.shape for rows in seen} == {(60, 2)}
    notes = agrupa.compare(TABLE.assign(code=y), "kind", [spy], **FEW).notes
    assert any("the truth is repeated in code" in note for note in notes)


def test_rows_without_a_class_are_left_out_and_a_large_table_is_sampled():
    found = agrupa.compare(TABLE.assign(kind=TABLE["kind"].mask(TABLE.index < 7)), "kind", "kmeans", max_rows=60, **FEW)
    assert (found.n_rows, found.table.loc["KMeans", "ari"]) == (60, 1)
    assert "Left out 7 rows with no class." in found.notes
    assert "60 of the 83 rows" in found.notes[-1]


def test_a_method_that_holds_all_pairs_is_refused_many_rows():
    with pytest.raises(ValueError, match="at most 10,000"):
        Fitter(np.zeros((10_001, 1)), 0).fit(AgglomerativeClustering())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"truth": "knd"}, "did you mean 'kind'"),
        ({"truth": "a"}, "too many to be classes"),
        ({"truth": "a,kind"}, "must be one column"),
        ({"truth": np.zeros(90)}, "needs 2 classes"),
        ({"truth": y[1:]}, "each of the 90 rows"),
        ({"truth": "kind", "columns": ["kind"]}, "is the truth"),
        ({"truth": "kind", "weights": {"kind": 2}}, "is the truth"),
        ({"folds": 50}, "take at least 100"),
        ({"runs": 0}, "number of runs"),
        ({"n_clusters": 2, "find_k": True}, "not both"),
        ({"methods": "ward"}, "no method 'ward'"),
        ({"methods": []}, "no method to compare"),
        ({"methods": [KMeans]}, "an instance"),
        ({"methods": [StandardScaler()]}, "not a scikit-learn clusterer"),
        ({"methods": "dbscan(radius=1)"}, "no option 'radius'"),
        ({"methods": "dbscan(eps=print(1))"}, "plain values"),
        ({"methods": [KMeans(80)], **FEW}, "No method finished"),
    ],
)
def test_a_mistake_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        agrupa.compare(TABLE, **options)


def test_names_take_options_and_any_spelling():
    listed = list_methods(["SOM(shape=(3, 2), epochs=4), ant-kmeans", "Gaussian_Mixture", "auto"])
    assert list(listed) == ["SOM(shape=(3, 2), epochs=4)", "AntKMeans", "GaussianMixture", "AutoCluster"]
    som, ants, mixture, auto = (method.build(5) for method in listed.values())
    assert (som.shape, ants.n_clusters, mixture.n_components, auto.n_clusters) == ((3, 2), 5, 5, None)


def test_a_shared_first_stage_changes_no_label_and_is_charged_to_each(monkeypatch):
    rows, fitter, fits = agrupa.datasets.make_banana(200)[0], Fitter(agrupa.datasets.make_banana(200)[0], 7), {}
    methods = paper_methods(3)
    del methods["AutoCluster"]
    alone = {name: method.set_params(random_state=7).fit_predict(rows) for name, method in methods.items()}
    for method in paper_methods(3).values():
        Fitter(rows, 7).fit(method)  # so that no fit below is repeated for its imports

    ticks = count()
    monkeypatch.setattr(fitting, "time", type("Clock", (), {"process_time": lambda: next(ticks)}))
    for name, method in methods.items():
        fits[name] = fitter.fit(method)
        assert np.array_equal(fits[name].labels, alone[name])
    assert [fit.seconds for fit in fits.values()] == [1] * 4 + [2] * 8
    assert fits["SOMAK"].model.first_.prototypes_ is fits["SOM"].model.prototypes_


def test_a_fit_that_compiles_is_timed_again():
    import numba

    zero, calls = numba.njit(lambda: 0), []
    method = Scripted(lambda rows: calls.append(zero()) or np.zeros(len(rows), int))
    for expected in (2, 3):
        Fitter(X, 0).fit(method)
        assert len(calls) == expected


def test_worker_processes_give_the_same_scores(monkeypatch):
    monkeypatch.setattr(workers, "WORTH_PROCESSES", 0)
    rows, classes = agrupa.datasets.make_simple(200)
    stages, methods = [], [KMeans(5), "somak"]
    one, two = (agrupa.compare(rows, classes, methods, runs=2, n_jobs=jobs, progress=stages.append) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.runs.drop(columns="seconds"), two.runs.drop(columns="seconds"), check_exact=True)
    assert stages[-1] == "Folds: 20 of 20"
