import numpy as np
import pandas as pd
import pytest

from agrupa.experiments import published
from agrupa.experiments.claims import Case, Claim, lower, oftener
from agrupa.experiments.fuzzy_claims import NINE, fuzzy_claims
from agrupa.experiments.fuzzy_study import picture_contrast
from agrupa.experiments.two_stage_claims import two_stage_claims
from agrupa.experiments.two_stage_study import simple_floor


@pytest.mark.parametrize(
    ("cases", "by_majority", "by_all"),
    [
        ([1, 1, 1], "confirmed", "confirmed"),
        ([1, 1, 0], "confirmed", "undecided"),
        ([1, 1, -1], "confirmed", "contradicted"),
        ([1, -1], "undecided", "contradicted"),
        ([1, -1, -1], "contradicted", "contradicted"),
        ([], "undecided", "undecided"),
    ],
)
def test_the_verdict_follows_from_the_cases(cases, by_majority, by_all):
    named = {str(number): Case(case) for number, case in enumerate(cases)}
    assert (Claim("", "", named).verdict, Claim("", "", named, universal=True).verdict) == (by_majority, by_all)


def test_a_case_is_open_until_its_test_is_significant():
    # The differences 1, 2, 3 have p = 0.074, and 2, 3, 4 have p = 0.035.
    assert [lower(0, runs) for runs in ([1, 2, 3], [2, 3, 4], [-2, -3, -4], [5])] == [0, 1, -1, 0]
    # 9 of 10 has p = 22/1024, and 8 of 10 has p = 112/1024.
    assert [oftener(np.arange(10) < hits) for hits in (9, 8, 2, 1)] == [1, 0, 0, -1]


def two_stage_verdicts(lean, runs=20):
    """Made-up runs in which every claim is true (lean 1) or the reverse is (lean -1)."""
    swing = np.resize([-1.0, 1.0], runs)
    order = ["SOINAK", "ASCAK", "SOMAK", "SOMK", "SOM", "ASCA", "SOINN", "K-means", "SOINAK (k found)"]
    seconds = {"K-means": 1, "SOMAK": 4, "SOMK": 5, "SOINAK": 9}
    main = {
        name: {
            "entropy": 10 + lean * place + swing * (0.2 + 0.1 * lean * (1 if "AK" in name else -1)),
            "seconds": seconds.get(name, 6) ** lean,
            "k": 4 - lean,
        }
        for place, name in enumerate(order)
    }
    hybrids = dict.fromkeys(["SOMK", "SOMAK", "ABSOMAK", "SOINAK"], 2 - lean) | {"K-means": 2, "Ant K-means": 2}
    sides = {name: {"entropy": value, "seconds": value} for name, value in hybrids.items()}

    def frame(sets):
        parts = {(s, m): pd.DataFrame(values, range(runs)) for s, own in sets.items() for m, values in own.items()}
        return pd.concat(parts, names=["dataset", "method", "run"])

    experiments = {
        "main": frame({"P": main, "Q": main}),
        "noise": frame({"P": {name: {"entropy": 0} for name in hybrids}, "P with noise": sides}),
        "size": frame({"P": sides}),
    }
    return two_stage_claims(experiments, {"P": 3, "Q": 3})


@pytest.mark.parametrize(
    ("lean", "runs", "verdict"), [(1, 20, "confirmed"), (-1, 20, "contradicted"), (1, 1, "undecided")]
)
def test_each_two_stage_claim_can_get_each_verdict(lean, runs, verdict):
    assert [claim.verdict for claim in two_stage_verdicts(lean, runs)] == [verdict] * 12


def test_the_same_rules_count_the_sets_on_which_the_paper_agrees_with_itself():
    counts = [int(claim.in_source.split()[0]) for claim in two_stage_verdicts(1, 2) if claim.in_source]
    assert counts == [6, 0, 10, 7, 1, 10, 10, 5, 7]


def fuzzy_verdicts(as_claimed, resamples=48, without=None):
    usual = {"A1": 5, "B1": 3, "C1": 4, "C2": 4, "Iris": 2, "Wine": 2, "Glass": 2, "Wdbc": 2, NINE: 9}
    special = {("B1", "pe"): [2, 3], ("C2", "pc"): 2, ("C2", "pe"): 2, ("C2", "br_thesis"): [2, 4]}
    special |= {(name, index): [2, 3, 4, 5] for name in ("Iris", "Glass") for index in ("fs", "xb")}
    special |= {("Wine", "fs"): 9, ("Wdbc", "fs"): 9}
    picks, scores = {}, {}
    for name in usual.keys() - {without}:
        indices = [*published.THESIS_PICKS, "br_printed"]
        chosen = {index: special.get((name, index), usual[name]) if as_claimed else 6 for index in indices}
        picks[name] = pd.DataFrame({index: np.resize(ks, resamples) for index, ks in chosen.items()}, dtype="Int64")
        for k in range(2, 10):
            values = {"objective": 1 / k if as_claimed else k, "contrast": 0.3 + 0.4 * (as_claimed == (name != "Wine"))}
            scores[name, k] = pd.DataFrame(values, range(resamples))
    frames = pd.concat(scores, names=["dataset", "k", "resample"]), pd.concat(picks, names=["dataset", "resample"])
    return [claim.verdict for claim in fuzzy_claims(*frames)]


def test_each_fuzzy_claim_can_get_each_verdict():
    assert fuzzy_verdicts(True) == ["confirmed"] * 9
    assert fuzzy_verdicts(False) == ["contradicted"] * 9
    assert fuzzy_verdicts(True, resamples=1) == ["undecided"] * 9


def test_a_set_that_was_left_out_leaves_its_claims_undecided():
    assert fuzzy_verdicts(True, without="Glass") == ["confirmed"] * 3 + ["undecided"] * 4 + ["confirmed"] * 2


def test_the_contrast_of_a_picture_worked_by_hand():
    # Within the first block the proximities are 1, 0.8, 0.8, 1; to the third row they are 0.1 and 0.3.
    assert picture_contrast(np.array([[1, 0], [0.8, 0.2], [0.1, 0.9]])) == pytest.approx(0.9 - 0.2)


def test_the_floor_on_simple_matches_a_simulation_and_lies_above_every_published_mean():
    chance = 1 / (1 + np.exp(2 * np.random.default_rng(0).normal(size=400_000) - 2))
    simulated = -(chance * np.log2(chance) + (1 - chance) * np.log2(1 - chance)).mean()
    assert simple_floor() == pytest.approx(simulated, abs=0.002)
    assert published.ENTROPY.loc["Simple"].max() < simple_floor()
