"""The claims of Valente's thesis, each as a test on the resamples. The tests, and their thresholds, are ours."""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from agrupa.experiments.claims import Case, Claim, lower, oftener
from agrupa.experiments.published import THESIS_PICKS
from agrupa.report.fuzzy_plots import rule_title

NINE = "Nine clusters"

_INDICES, _REAL = list(THESIS_PICKS), ("Iris", "Wine", "Glass", "Wdbc")
_CLEAN_AT = {"A1": 5, "B1": 3, "C1": 4, "Iris": 2, "Wdbc": 2}
_CLEAN = 0.5  # half of the picture's scale
_HIGH_K, _STEADY, _SPLIT = 7, 0.8, 0.1


def fuzzy_claims(scores: pd.DataFrame, picks: pd.DataFrame) -> list[Claim]:
    """``scores`` is indexed by (dataset, k, resample), and ``picks`` by (dataset, resample)."""

    def picked(name: str, index: str) -> np.ndarray:
        """Empty for a set that was left out, which leaves its cases open."""
        return picks.loc[picks.index.get_level_values("dataset") == name, index].to_numpy(int, na_value=0)

    def mostly(name: str, indices: Iterable[str], k: int, sign: int = 1) -> dict[str, Case]:
        return {_case(index, name): Case(sign * oftener(picked(name, index) == k)) for index in indices}

    def on_real_sets(index: str) -> dict[str, Case]:
        return {name: oftener(picked(name, index) == 2) for name in _REAL}

    def scattered(name: str, index: str, share: float) -> Case:
        ks = picked(name, index)
        return Case(-oftener(ks == np.bincount(ks, minlength=1).argmax(), share))

    claim, others = partial(Claim, universal=True), [index for index in _INDICES if index != "pe"]
    pe_suffers = min(lower(picked("B1", "pe") == 3, picked("B1", index) == 3) for index in others)
    br_splits = min(oftener(picked("C2", "br_thesis") == k, _SPLIT) for k in (2, 4))
    objective = scores["objective"].xs(NINE).unstack("k")
    return [
        claim(
            "Every index finds the number of groups on A1 and C1.",
            "The index picks 5 on A1, or 4 on C1, in most resamples.",
            mostly("A1", _INDICES, 5) | mostly("C1", _INDICES, 4),
        ),
        claim(
            "Only PE suffers from unequal sizes (B1).",
            "PE picks 3 less often than each other index, and those pick it in most resamples.",
            {_case("pe", "B1"): pe_suffers} | mostly("B1", others, 3),
        ),
        claim(
            "Overlap (C2) defeats PC and PE, splits BR, and spares MPC, FS and XB.",
            f"PC and PE mostly miss 4; BR picks each of 2 and 4 over {_SPLIT:.0%} of the time; the rest mostly pick 4.",
            mostly("C2", ["pc", "pe"], 4, -1) | {_case("br_thesis", "C2"): br_splits} | mostly("C2", others[1:4], 4),
        ),
        claim(
            "BR picks 2 on all four real sets.",
            "BR, in the form that the thesis's results imply, picks 2 in most resamples.",
            on_real_sets("br_thesis"),
        ),
        claim(
            "BR picks 2 on all four real sets, by its printed equation.",
            "BR, as the equation is printed, picks 2 in most resamples.",
            on_real_sets("br_printed"),
        ),
        claim(
            "FS is unstable, or drifts to many groups, on real data.",
            f"Its commonest pick has under {_STEADY:.0%} of the resamples, or it mostly picks {_HIGH_K} or more.",
            {name: max(scattered(name, "fs", _STEADY), oftener(picked(name, "fs") >= _HIGH_K)) for name in _REAL},
        ),
        claim(
            "XB is close to random on Iris and Glass.",
            "Its commonest pick has under half of the resamples.",
            {name: scattered(name, "xb", 0.5) for name in ("Iris", "Glass")},
        ),
        claim(
            "The objective falls steadily with k on Nine clusters.",
            "It is lower at each k than at the one before.",
            {f"{k} to {more}": lower(objective[more], objective[k]) for k, more in pairwise(objective.columns)},
        ),
        claim(
            "The pictures are clean at 5 groups on A1, 3 on B1, 4 on C1, 2 on Iris and Wdbc, and at no k on Wine.",
            f"The thesis judges by eye. Here a picture is clean if its palest diagonal block is at least {_CLEAN} "
            "darker than every other block, in most resamples.",
            _clean_pictures(scores["contrast"]),
        ),
    ]


def _case(index: str, name: str) -> str:
    return f"{'BR' if index == 'br_thesis' else rule_title(index)} on {name}"


def _clean_pictures(contrast: pd.Series) -> dict[str, Case]:
    clean = {name: contrast.xs(name).unstack("k") >= _CLEAN for name in (*_CLEAN_AT, "Wine")}
    cases = {name: oftener(clean[name][k]) for name, k in _CLEAN_AT.items()}
    return cases | {"Wine": oftener(~clean["Wine"].any(axis=1))}
