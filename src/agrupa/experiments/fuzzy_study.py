"""Rerun the study of fuzzy validity indices in Valente's thesis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agrupa import datasets
from agrupa.auto.estimator import AutoCluster
from agrupa.datasets.real import Folder, load_available
from agrupa.experiments import published
from agrupa.experiments.claims import Claim
from agrupa.experiments.fuzzy_claims import NINE, fuzzy_claims
from agrupa.experiments.statistics import summarise
from agrupa.experiments.workers import Progress, run_tasks
from agrupa.methods.fuzzy_cmeans import FuzzyCMeans
from agrupa.model_selection.k_scores import pick_by_rule
from agrupa.report.fuzzy_page import fuzzy_page
from agrupa.report.fuzzy_plots import rule_title
from agrupa.validity.blocks import block_means
from agrupa.validity.scaling import scale
from agrupa.validity.scores import FUZZY_INDICES, fuzzy_scores

RESAMPLES, QUICK_RESAMPLES = 50, 10
SYNTHETIC = {"A1": datasets.make_a1, "B1": datasets.make_b1, "C1": datasets.make_c1, "C2": datasets.make_c2}
_SHARE, _FUZZIFIER = 0.8, 2.0
_KS, _NINE_KS = range(2, 10), range(2, 16)


class _Resample(NamedTuple):
    scores: pd.DataFrame
    picks: pd.Series
    memberships: list[np.ndarray]


@dataclass(frozen=True, eq=False)
class FuzzyStudy:
    scores: pd.DataFrame  # by (dataset, k, resample): each index, the objective and the picture's contrast
    picks: pd.DataFrame  # by (dataset, resample): the k of each index, and AutoCluster's
    memberships: dict[str, list[np.ndarray]]  # of each set's first resample
    classes: dict[str, int]
    claims: list[Claim]
    notes: list[str]

    title = f"Fuzzy validity indices, {published.THESIS}"

    @property
    def effort(self) -> str:
        return f"{len(self.picks.index.unique('resample'))} resamples of {len(self.classes)} sets"

    def results(self) -> pd.DataFrame:
        """A row for each set, index and k: how often the index picked that k, and its score there."""
        levels, sets = ["dataset", "method", "k"], list(self.classes)
        scores = summarise(self.scores).rename_axis(index={"measure": "method"}).reset_index()
        picks = self.picks.rename_axis(columns="method").stack().rename("k").reset_index()
        counts = picks.groupby(levels).size().rename("picked").reset_index().astype({"k": int})
        table = counts.merge(scores, how="outer", on=levels).astype({"picked": "Int64", "runs": "Int64"})
        table.loc[table["method"].isin(FUZZY_INDICES) & table["picked"].isna(), "picked"] = 0
        table = table.join(published.THESIS_PICKS.stack().rename("published_pick"), on=levels[:2])
        table = table.sort_values("dataset", key=lambda names: names.map(sets.index), kind="stable")
        return table.assign(method=table["method"].map(rule_title)).reset_index(drop=True)

    def page(self) -> str:
        return fuzzy_page(self, published.THESIS_PICKS, NINE)


def picture_contrast(U: np.ndarray) -> float:
    """The mean proximity in the palest diagonal block, less that in the darkest of the other blocks."""
    means = block_means(U, n_jobs=1)
    return float(means.diagonal().min() - np.triu(means, 1).max()) if len(means) > 1 else 0.0


def _one_resample(seed: int, task: tuple[str, np.ndarray | Callable[..., Any], int]) -> _Resample:
    name, source, resample = task
    rng = np.random.default_rng([seed, resample])
    data_seed, *fit_seeds = rng.integers(2**31, size=_NINE_KS.stop + 1).tolist()
    if callable(source):
        X = source(random_state=data_seed)[0]
    else:
        X = source[rng.choice(len(source), round(_SHARE * len(source)), replace=False)]
    rows, memberships = {}, []
    for k in _NINE_KS if name == NINE else _KS:
        options: dict[str, Any] = {"init": "random", "n_init": 1, "random_state": fit_seeds[k], "n_jobs": 1}
        fit = FuzzyCMeans(k, m=_FUZZIFIER, max_iter=200, **options).fit_quietly(X)
        rows[k] = fuzzy_scores(X, fit.memberships_, fit.cluster_centers_, _FUZZIFIER, squared=False)
        rows[k] |= {"objective": fit.objective_, "contrast": picture_contrast(fit.memberships_)}
        memberships.append(fit.memberships_)
    scores = pd.DataFrame.from_dict(rows, orient="index").rename_axis("k")
    picks = pick_by_rule(scores[list(FUZZY_INDICES)])
    picks["auto"] = AutoCluster(random_state=fit_seeds[0], n_jobs=1).fit(X).n_clusters_
    return _Resample(scores, picks, [] if resample else memberships)


def run_fuzzy(quick: bool, data_dir: Folder, seed: int, n_jobs: int | None, progress: Progress) -> FuzzyStudy:
    """A generated set is drawn afresh for each resample; a real one is scaled whole, and 80% of it is drawn."""
    glass, missing = load_available(["Glass"], data_dir)
    real = {"Iris": datasets.load_iris(), "Wine": datasets.load_wine(), **glass, "Wdbc": datasets.load_wdbc()}
    makers = SYNTHETIC | {NINE: datasets.make_nine_clusters}
    sources: dict[str, Any] = makers | {name: scale(X, "range") for name, (X, _) in real.items()}
    classes = {name: int(y.max()) + 1 for name, (_, y) in ({n: make() for n, make in makers.items()} | real).items()}

    tasks = [
        (*named, resample) for named in sources.items() for resample in range(QUICK_RESAMPLES if quick else RESAMPLES)
    ]
    done = run_tasks(partial(_one_resample, seed), tasks, n_jobs, progress, "Resamples")
    found = {(name, resample): result for (name, _, resample), result in zip(tasks, done, strict=True)}
    levels = ["dataset", "resample"]
    scores = pd.concat({key: result.scores for key, result in found.items()}, names=levels).swaplevel()
    picks = pd.DataFrame(
        [result.picks for result in done], pd.MultiIndex.from_tuples(found, names=levels), dtype="Int64"
    )
    memberships = {name: found[name, 0].memberships for name in sources}
    notes = [f"Left out {name}: {reason}" for name, reason in missing.items()]
    return FuzzyStudy(scores, picks, memberships, classes, fuzzy_claims(scores, picks), notes)
