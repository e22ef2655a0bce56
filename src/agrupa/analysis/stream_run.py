"""The main job for a table that is streamed, from a file or on Dask."""

from functools import partial
from typing import Any

import numpy as np

from agrupa.analysis.evidence import keep_evidence
from agrupa.analysis.labelled import Judged, Labelled
from agrupa.analysis.learning import keep_matrix
from agrupa.analysis.methods import TAKE_BLOCKS
from agrupa.analysis.model import Model
from agrupa.analysis.recipe import Recipe
from agrupa.analysis.result import Result
from agrupa.analysis.stages import fit_model, numbered_by_size
from agrupa.analysis.streamed import Streamed
from agrupa.kernels.blocks import Blocks
from agrupa.kernels.rows import Rows, first_of_each
from agrupa.methods.stand_in import stand_in_size
from agrupa.tables.preparation import Encoded
from agrupa.tables.read import Table
from agrupa.tables.stream import Stream, stacked
from agrupa.tables.stream_fitting import prepare_stream
from agrupa.tables.survey import Survey, Tell
from agrupa.tables.words import count_of

_ROWS_TO_DESCRIBE, _MOST_ADDED = 40, 10_000


def cluster_stream(stream: Stream, recipe: Recipe, choices: dict[str, Any], tell: Tell) -> Result:
    prepared, survey = prepare_stream(stream, recipe.reading, tell, **choices)
    preparation, n_jobs = prepared.preparation, recipe.n_jobs
    tell("Preparing the rows")
    matrix = keep_matrix(stream, survey.rules, preparation, n_jobs)
    found, first = fit_model(matrix.learnt, len(stream.blocks), preparation, recipe, tell)
    if recipe.method not in TAKE_BLOCKS and len(matrix.learnt) > (size := stand_in_size(matrix.learnt)):
        note = f"The method {recipe.method} learnt from {count_of(size, 'row')} drawn at random, and remote ones."
        survey.sample.notes.append(note)

    kept = matrix.blocks.map(lambda block, _: first.judge(Encoded(*block), n_jobs)).kept()
    tally = kept.fold(lambda arrays, _: Judged(*arrays).tally(first.n_clusters), np.add)
    numbers, table = _with_small_groups(stream, survey, first, kept, tally[2:])
    model = numbered_by_size(first, tally)
    tally[2 + model.numbering] = tally[2:].copy()

    X, present, _ = encoded = preparation.matrix(table, n_jobs)
    sample = Labelled(table, model.judge(encoded, n_jobs), model.n_clusters)
    judge = partial(model.judge_block, survey.rules, n_jobs)
    # A Dask frame may give its rows in another order each time, as after a shuffle, so its labels are never stored.
    stored = kept if stream.frame is None else None
    whole = Streamed(stream, survey.rules, judge, sample, numbers, model.n_clusters, stored, model.numbering, tally)
    uniform = np.isin(numbers, survey.rows) & (present >= matrix.least)
    evidence = keep_evidence(found, model, whole, X, present, uniform, len(matrix.learnt))
    return Result(model, whole, prepared.columns, evidence, recipe, matrix.rows_with_gaps)


def _with_small_groups(
    stream: Stream, survey: Survey, model: Model, judged: Blocks, sizes: np.ndarray
) -> tuple[np.ndarray, Table]:
    """The numbers and the table of the sample, with more rows of each group that it hardly holds."""
    sample, enough = survey.sample, min(_ROWS_TO_DESCRIBE, _MOST_ADDED // len(sizes))
    held = model.judge(model.preparation.matrix(sample)).tally(len(sizes))[2:]
    labels = Rows(judged.map(lambda arrays, _: arrays[0]), np.zeros(1, np.intp))
    more = np.setdiff1d(
        first_of_each(labels, np.flatnonzero(held < np.minimum(sizes, enough)), 5 * enough), survey.rows
    )
    if not len(more):
        return survey.rows, sample
    numbers, order = np.unique(np.append(survey.rows, more), return_index=True)
    table = survey.rules.table(stacked([sample.source.cells, stream.take(more)]).iloc[order], numbers)
    table.notes += sample.notes
    return numbers, table
