import re
import shlex

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import agrupa
from agrupa.analysis import refits
from agrupa.analysis.demo import demo_table
from agrupa.analysis.describe import describe_groups, profile_groups
from agrupa.analysis.measures import measure_table
from agrupa.cli import app
from agrupa.report.findings import Stability
from agrupa.report.wording import stability_words


def described(table, labels, **options):
    """Descriptions of given labels, so that no test depends on what a method finds."""
    result, sizes = agrupa.cluster(table, 2, method="kmeans", **options), np.bincount(labels).tolist()
    measured = measure_table(result.labelled.table.columns, result.model.preparer.columns_, labels, len(sizes))
    return describe_groups(measured, sizes), profile_groups(measured, len(sizes))


def on_a_line(*centres):
    truth = np.repeat(np.arange(len(centres)), [60, 150, 90][: len(centres)])
    X = np.random.default_rng(0).normal(size=(len(truth), 2))
    X[:, 0] += np.array(centres)[truth]
    return X


def test_names_say_high_low_and_mid_range_and_columns_left_out_are_told_apart():
    labels = np.repeat([0, 1, 2], 50)
    income = np.array([100, 200, 300])[labels] + np.tile(np.linspace(-9, 9, 50), 3)
    table = pd.DataFrame({"income": income, "churn": np.where(labels == 2, "yes", "no")})
    groups, profile = described(table, labels, ignore=["churn"])
    assert [group.name for group in groups] == ["low income", "mid-range income", "high income"]
    assert list(map(str, groups[2].left_out)) == ["churn is yes (100% vs 0%)"]
    assert [group.rule[1:] for group in groups] == [(1, 1)] * 3
    assert (profile.titles, profile.used) == (["income", "churn is yes"], [True, False])
    assert profile.leads == pytest.approx(np.array([[-1, 0, 1], [-0.5, -0.5, 1]]))
    assert profile.figures == [["100", "200", "300"], ["0%", "0%", "100%"]]


def test_precision_and_recall_are_those_of_the_rule_as_printed():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 4, 900)
    table = pd.DataFrame(
        {
            "tiny": (labels % 2 + rng.normal(0, 0.5, 900)) * 1e-4,
            "large": np.where(rng.random(900) < 0.1, np.nan, (labels // 2 + rng.normal(0, 0.5, 900)) * 1e6),
            "plan": np.where(rng.random(900) < 0.15 + 0.7 * (labels == 3), "gold", "basic"),
        }
    )
    for group in described(table, labels)[0]:
        query = re.sub(r"is (not )?(\w+)", lambda found: f"{'!=' if found[1] else '=='} '{found[2]}'", group.rule.text)
        picked, own = table.eval(query).to_numpy(), labels == group.label
        assert group.rule[1:] == pytest.approx((own[picked].mean(), picked[own].mean()))
        assert 0.5 < group.rule.precision < 1


def test_borders_and_memberships_follow_the_labels_of_the_result():
    result = agrupa.cluster(on_a_line(0, 40, 8), scale="none")
    assert result.sizes == [150, 90, 60]
    first, second, separation = result.borders.iloc[0, :3]
    assert (first, second, separation) == (1, 2, pytest.approx(8, rel=0.25))
    assert result.evidence.memberships.argmax(axis=1).tolist() == result.labels.tolist()
    assert [set(result.labels[rows]) for rows in result.evidence.typical] == [{0}, {1}, {2}]


def test_clear_groups_are_stable_and_the_runner_up_joins_the_closest():
    result = agrupa.cluster(on_a_line(0, 40, 10), scale="none")
    assert (result.stability.counts, result.stability.agreement) == ([3] * 6, 1)
    assert result.stability.by_group.tolist() == [1, 1, 1]
    present, best, *_ = result.alternatives
    assert (present.n_clusters, present.votes, best.n_clusters, best.change) == (3, 6, 2, "Merges group 2 into 1")
    assert best.command == "agrupa.cluster(table, n_clusters=2, scale='none')"


def test_an_arbitrary_cut_is_not_stable():
    stability = agrupa.cluster(np.random.default_rng(0).normal(size=(300, 8)), 5, method="kmeans").stability
    assert stability.k_fixed
    assert stability_words(stability, "none", 5)[0] == "Unstable"


def test_one_group_is_stable_only_if_the_repeats_find_one():
    def grade(counts):
        verdicts = ["none" if count == 1 else "overlapping" for count in counts]
        return stability_words(Stability(100, counts, verdicts, 0.95, np.ones(1), False), "none", 1)[0]

    assert [grade([1] * 6), grade([1, 1, 2, 2, 3, 2]), grade([])] == ["Stable", "Unstable", "Not tested"]


def test_refits_wait_until_they_are_asked_for_and_are_bounded(monkeypatch):
    sizes, run_method = [], refits.run_method
    monkeypatch.setattr(refits, "run_method", lambda recipe, X: sizes.append(len(X.every)) or run_method(recipe, X))
    result = agrupa.cluster(np.random.default_rng(0).normal(size=(30_000, 2)) + 12 * (np.arange(30_000) % 2)[:, None])
    assert result.describe()["precision"].min() > 0.99
    assert not sizes
    assert result.stability.n_rows == 2000
    assert sizes == [2000] * 6


def test_the_command_repeats_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "-it's $HOME.csv"
    demo_table(200).rename(columns={"age": "age, in `years`"}).to_csv(file, index=False, sep="\t")
    options = {"roles": {"channel": ["app", "web", "shop"]}, "weights": {"income": 2.5}, "ignore": [2, "region"]}
    result = agrupa.cluster(file, 3, scale="mad", random_state=4, delimiter="\t", keep_codes=True, **options)
    assert str(tmp_path) not in result.command
    assert CliRunner().invoke(app, [*shlex.split(result.command)[1:], "--no-report", "-o", "again"]).exit_code == 0
    again = pd.read_csv("again/labelled.csv", sep="\t")
    assert again["cluster"].tolist() == result.labels.tolist()
    assert again["confidence"].to_numpy() == pytest.approx(result.confidence, abs=1e-4)


def test_an_ignored_column_called_an_identifier_is_not_described():
    labels = np.repeat([0, 1], 50)
    table = pd.DataFrame({"x": labels + np.linspace(0, 0.1, 100), "ward": np.array(["north", "south"])[labels]})
    assert len(described(table, labels, ignore=["ward"])[1].titles) == 2
    assert described(table, labels, ignore=["ward"], roles={"ward": "identifier"})[1].titles == ["x"]
