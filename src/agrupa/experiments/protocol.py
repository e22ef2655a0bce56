"""Repeated cross-validation of clusterers, after Souza, Ludermir & Almeida (2021).

That the folds are not stratified, and are the same for all methods, is our reconstruction.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agrupa.experiments.fitting import Fitter
from agrupa.experiments.workers import Progress, run_tasks
from agrupa.messages import count_of, shortened
from agrupa.model_selection.stability import successive_agreement
from agrupa.options import check_count
from agrupa.validity.crisp import CRISP_INDICES, CrispScorer
from agrupa.validity.external import adjusted_rand, entropy, f_measure, jaccard, purity

EXTERNAL = {"entropy": entropy, "purity": purity, "f_measure": f_measure, "jaccard": jaccard, "ari": adjusted_rand}
_PROBE_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Problem:
    X: np.ndarray
    classes: np.ndarray | None
    methods: Mapping[str, Any]
    noise: np.ndarray | None = None  # rows that join every training set and are never scored


@dataclass(frozen=True)
class Plan:
    runs: int
    folds: int = 10
    seed: int = 0
    scored: int | None = None  # folds of each run; fewer than all saves time and keeps the folds' size

    def __post_init__(self) -> None:
        check_count(self.runs, "The number of runs")
        check_count(self.folds, "The number of folds", 2)

    def split(self, n_rows: int, run: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The training rows and the test rows."""
        parts = np.array_split(np.random.default_rng([self.seed, run]).permutation(n_rows), self.folds)
        test = parts.pop(fold)
        return np.concatenate(parts), test

    def __str__(self) -> str:
        return f"{count_of(self.runs, 'run')} of {self.folds} folds" + (
            f" ({self.scored} scored)" if self.scored else ""
        )


class Outcome(NamedTuple):
    runs: pd.DataFrame  # the mean over a run's folds, by (dataset, method, run); NaN if the method failed in any
    failures: dict[tuple[str, str], str]  # by (dataset, method)
    warnings: dict[tuple[str, str], str]


def cross_validate(
    problems: Mapping[str, Problem], plan: Plan, n_jobs: int | None, progress: Progress, stage: str = "Folds"
) -> Outcome:
    """The problems must all have classes, or all have none."""
    folds = range(plan.scored or plan.folds)
    tasks = [(*named, run, fold) for run in range(plan.runs) for fold in folds for named in problems.items()]
    found = run_tasks(partial(_one_fold, plan), tasks, n_jobs, progress, stage)
    fits = pd.DataFrame([record for records in found for record in records]).set_index(["dataset", "method", "run"])

    measures = [*EXTERNAL, "k", "seconds"]
    if any(problem.classes is None for problem in problems.values()):
        measures = [*CRISP_INDICES, "stability", "k", "seconds"]
    by_run = fits.reindex(columns=[*measures, "error", "probe"]).groupby(level=[0, 1, 2], sort=False)
    runs = by_run[measures].mean()
    if "stability" in measures:
        runs["stability"] = by_run["probe"].apply(
            lambda own: np.nan if own.hasnans else successive_agreement(own.tolist())
        )
    runs.loc[by_run["error"].count() > 0] = np.nan
    return Outcome(runs, _messages(fits["error"], "failed"), _messages(fits["warning"], "warned"))


def _one_fold(plan: Plan, task: tuple[str, Problem, int, int]) -> list[dict[str, Any]]:
    dataset, problem, run, fold = task
    X, (train, test) = problem.X, plan.split(len(problem.X), run, fold)
    seed = int(np.random.default_rng([plan.seed, run, fold, 1]).integers(2**31))
    fitter = Fitter(X[train] if problem.noise is None else np.concatenate([X[train], problem.noise]), seed)
    if problem.classes is None:
        # Internal indices need no unseen rows, and a tenth of a small table would be too few for them.
        test = np.random.default_rng([plan.seed, run]).permutation(len(X))[:_PROBE_ROWS]
        internal = CrispScorer(X[test])

    def score(method: Any) -> dict[str, Any]:
        fit = fitter.fit(method)
        labels = fitter.label(fit, X[test])
        facts = {"k": len(np.unique(fit.labels[fit.labels >= 0])), "seconds": fit.seconds}
        if problem.classes is None:
            return facts | internal(labels) | {"probe": labels.astype(np.int32)}
        return facts | {name: measure(problem.classes[test], labels) for name, measure in EXTERNAL.items()}

    records = []
    for name, method in problem.methods.items():
        record: dict[str, Any] = {"dataset": dataset, "method": name, "run": run, "error": None}
        with warnings.catch_warnings(record=True, action="always") as caught:
            for kind in (FutureWarning, DeprecationWarning):  # these say nothing about the data
                warnings.simplefilter("ignore", kind)
            try:
                record |= score(method)
            except Exception as error:  # whatever one method raises, the others go on
                record["error"] = f"{type(error).__name__}: {error}"
        records.append(record | {"warning": str(caught[0].message) if caught else None})
    return records


def _messages(texts: pd.Series, verb: str) -> dict[tuple[str, str], str]:
    return {
        key: f"{verb} in {own.count():,} of {len(own):,} fits: {shortened(' '.join(own.dropna().iloc[0].split()), 300)}"
        for key, own in texts.groupby(level=[0, 1], sort=False)
        if own.count()
    }
