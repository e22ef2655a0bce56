"""Rerun the study of two-stage clustering by Souza, Ludermir & Almeida (2021)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import integrate, special, stats

import agrupa
from agrupa import datasets
from agrupa.datasets.real import Folder, load_available
from agrupa.datasets.synthetic import Labelled
from agrupa.experiments import published
from agrupa.experiments.claims import Case, Claim, lower
from agrupa.experiments.protocol import Plan, Problem, cross_validate
from agrupa.experiments.statistics import summarise
from agrupa.experiments.two_stage_claims import ON_ROWS, by_set, two_stage_claims
from agrupa.experiments.workers import Progress
from agrupa.report.two_stage_page import two_stage_page
from agrupa.validity.scaling import scale

SYNTHETIC = {
    "Lines": datasets.make_lines,
    "Banana": datasets.make_banana,
    "Highleyman": datasets.make_highleyman,
    "Spherical": datasets.make_spherical,
    "Simple": datasets.make_simple,
}
REAL = ("Balance", "CMC", "Dermatology", "Pima", "Glass")
_NOISE_SHARE = 0.1


@dataclass(frozen=True)
class Design:
    main: Plan
    noise: Plan
    size: Plan
    sizes: tuple[int, ...]


FULL = Design(Plan(published.PAPER_RUNS), Plan(30, scored=2), Plan(5, scored=1), (1_000, 4_000, 16_000, 64_000))
QUICK = Design(Plan(3, scored=2), Plan(3, scored=1), Plan(3, scored=1), (1_000, 8_000))


def paper_methods(k: int) -> dict[str, Any]:
    """The paper's eight, told k; its hybrids again, left to find k; and AutoCluster."""
    som = agrupa.SOM(
        (19, 17),
        algorithm="sequential",
        epochs=(3, 10),
        rough_sigmas=(10, 2.5),
        final_sigma=2,
        learning_rates=(0.5, 0.05),
        decay="inverse",
    )
    asca, soinn = agrupa.ASCA(), agrupa.SOINN(refine=False, period=100, age_dead=100)
    firsts = {agrupa.SOMK: som, agrupa.SOMAK: som, agrupa.ASCAK: asca, agrupa.SOINAK: soinn}
    # The hybrids' own K-means, so that times compare methods and not libraries.
    methods = {"SOM": som, "K-means": agrupa.AntKMeans(k, init="random", n_iter=0), "ASCA": asca, "SOINN": soinn}
    for told, suffix in ((k, ""), (None, " (k found)")):
        for hybrid, first in firsts.items():
            methods[hybrid.__name__ + suffix] = hybrid(told, first=first, assign="centroid")
    return methods | {"AutoCluster": agrupa.AutoCluster()}


def _problem(data: Labelled, rows_against_prototypes: bool = False) -> Problem:
    X, classes = data
    k = int(classes.max()) + 1
    methods = paper_methods(k)
    if rows_against_prototypes:
        methods["ABSOMAK"] = agrupa.SOMAK(k, first=agrupa.ABSOM((19, 17)), assign="centroid")
        methods["Ant K-means"] = agrupa.AntKMeans(k, init="random")
        methods = {name: methods[name] for name in [*ON_ROWS.values(), *ON_ROWS]}
    return Problem(scale(X, "range"), classes, methods)


def simple_floor() -> float:
    """The entropy of the class given the point on Simple, in bits. No partition of the plane has less."""

    def in_one_class(x: float) -> float:  # the log odds of the other class are 2x - 2
        return -stats.norm.pdf(x) * special.log_expit(2 - 2 * x) / np.log(2)

    return integrate.quad(in_one_class, -12, 12)[0]


@dataclass(frozen=True, eq=False)
class TwoStageStudy:
    runs: dict[str, pd.DataFrame]  # for each experiment, by (dataset, method, run)
    classes: dict[str, int]
    design: Design
    claims: list[Claim]
    notes: list[str]

    title = f"Two-stage clustering, {published.PAPER}"

    @property
    def effort(self) -> str:
        return f"{self.design.main} on {len(self.classes)} sets"

    def results(self) -> pd.DataFrame:
        table = pd.concat({name: summarise(runs) for name, runs in self.runs.items()}, names=["experiment"])
        return table.join(_reported()).reset_index()

    def wins(self) -> pd.DataFrame:
        """On how many sets each method (down) has a significantly lower entropy than each other (across)."""
        sets = by_set(self.runs["main"]["entropy"]).values()
        methods = self.runs["main"].index.unique("method")
        counts = [
            [sum(lower(own[one], own[other]) == Case.HOLDS for own in sets) for other in methods] for one in methods
        ]
        return pd.DataFrame(counts, methods, methods)

    def page(self) -> str:
        summaries = {name: summarise(runs) for name, runs in self.runs.items()}
        return two_stage_page(self, summaries, _reported().loc["main"], published.PAPER_RUNS, simple_floor())


def _reported() -> pd.DataFrame:
    entropy = pd.DataFrame({"published_mean": published.ENTROPY.stack(), "published_sd": published.ENTROPY_SD.stack()})
    parts = {("main", "entropy"): entropy, ("main", "seconds"): published.TIME.stack().to_frame("published_mean")}
    return pd.concat(parts, names=["experiment", "measure"]).reorder_levels([0, 2, 3, 1])


def run_two_stage(quick: bool, data_dir: Folder, seed: int, n_jobs: int | None, progress: Progress) -> TwoStageStudy:
    """The paper's experiment, and two of ours for what it claims but does not measure: noise, and time by size."""
    design, (real, missing) = QUICK if quick else FULL, load_available(REAL, data_dir)
    synthetic = {name: make(random_state=seed) for name, make in SYNTHETIC.items()}
    noise, rng = {}, np.random.default_rng([seed, 1])
    for name, data in synthetic.items():
        noise[name] = clean = _problem(data, True)
        strays = rng.uniform(-1, 1, (round(_NOISE_SHARE * len(clean.X)), clean.X.shape[1]))
        noise[f"{name} with noise"] = replace(clean, noise=strays)
    experiments = {
        "main": {name: _problem(data) for name, data in (synthetic | real).items()},
        "noise": noise,
        "size": {f"Lines of {n} rows": _problem(datasets.make_lines(n, random_state=seed), True) for n in design.sizes},
    }

    runs, notes = {}, [f"Left out {name}: {reason}" for name, reason in missing.items()]
    for name, problems in experiments.items():
        plan = replace(getattr(design, name), seed=seed)
        runs[name], failures, _ = cross_validate(problems, plan, n_jobs, progress, f"Folds of the {name} experiment")
        notes += [f"On {dataset}, {method} {text}" for (dataset, method), text in failures.items()]
    classes = {name: int(y.max()) + 1 for name, (_, y) in (synthetic | real).items()}
    return TwoStageStudy(runs, classes, design, two_stage_claims(runs, classes), notes)
