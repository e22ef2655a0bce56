"""The stages that a table goes through alike whether it is in memory or streamed."""

from dataclasses import replace

import numpy as np

from agrupa.analysis.methods import Found, run_method
from agrupa.analysis.model import Model
from agrupa.analysis.recipe import Recipe
from agrupa.auto.labels import ranks_by_size
from agrupa.checks import check_n_clusters
from agrupa.kernels.rows import AnyRows
from agrupa.tables.preparation import Preparation
from agrupa.tables.survey import Tell
from agrupa.tables.words import count_of


def fit_model(rows: AnyRows, n_rows: int, preparation: Preparation, recipe: Recipe, tell: Tell) -> tuple[Found, Model]:
    """The model's groups are numbered as the method left them."""
    tell(f"Finding groups in {count_of(n_rows, 'row')}")
    if recipe.n_clusters is not None:
        check_n_clusters(recipe.n_clusters, rows)
    found = run_method(recipe.method, rows, recipe.n_clusters, recipe.min_size, recipe.random_state, recipe.n_jobs)
    tell("Labelling the rows")
    numbering = np.arange(found.grouping.n_clusters)
    return found, Model(preparation, found.grouping, numbering, recipe.method, found.verdict, found.fuzzifier)


def numbered_by_size(model: Model, tally: np.ndarray) -> Model:
    """Rows with many gaps join only when all are labelled, and may change which group is the largest."""
    return replace(model, numbering=ranks_by_size(tally[2:]))
