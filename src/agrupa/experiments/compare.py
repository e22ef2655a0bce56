"""Compare clustering methods on any table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from agrupa.checks import check_n_clusters
from agrupa.experiments.catalogue import Named, list_methods
from agrupa.experiments.comparison import Comparison
from agrupa.experiments.protocol import Plan, Problem, cross_validate
from agrupa.experiments.truth import prepare_rows
from agrupa.experiments.workers import Progress
from agrupa.io.source import ReadOptions
from agrupa.messages import count_of, some_of
from agrupa.model_selection.select_k import select_k
from agrupa.options import Seed, check_count, generator, integer_seed, sample_index
from agrupa.schema.inference import quietly

_ROWS_PER_FOLD = 2  # Jaccard and ARI count pairs


def compare(
    data: Any,
    truth: Any = None,
    methods: Any = None,
    *,
    n_clusters: int | None = None,
    find_k: bool = False,
    runs: int = 10,
    folds: int = 10,
    max_rows: int = 5_000,
    columns: Sequence[Any] | None = None,
    ignore: Sequence[Any] | None = None,
    roles: Mapping[Any, Any] | None = None,
    weights: Mapping[Any, float] | None = None,
    scale: str = "auto",
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: Progress = None,
    **read_options: Any,
) -> Comparison:
    """Score methods by repeated cross-validation. A mistake in the table or the options raises ValueError.

    Parameters
    ----------
    data
        A path, a pandas or polars data frame, or an array. It is prepared as ``agrupa.cluster`` prepares it.
    truth
        The column of known classes, or a class for each row. With None, the scores are internal indices and stability.
    methods
        A list of names and scikit-learn clusterers, or a dict of them by title. Clusterers keep their parameters,
        except ``random_state`` and ``n_jobs``.
    n_clusters
        The k that methods given by name are told. By default it is the number of classes.
    find_k
        Do not tell them the number of classes. Then, as without a truth, those that need a k take ``select_k``'s.
    runs, folds
        Each run shuffles the rows and cuts them into this many folds.
    max_rows
        A larger table is represented by a random sample of this size.
    n_jobs
        Processes; None uses every core. Only the times depend on it.

    The other parameters are those of ``agrupa.cluster``.
    """
    listed, plan = list_methods(methods), Plan(runs, folds, integer_seed(random_state))
    check_count(max_rows, "The most rows to use", _ROWS_PER_FOLD * folds)
    if n_clusters is not None:
        check_count(n_clusters, "The number of groups (-k)")
        if find_k:
            raise ValueError("Give the number of groups (-k) or have it found (--find-k), but not both.")
    choices = dict(columns=columns, ignore=ignore, roles=roles, weights=weights, scale=scale)  # noqa: C408
    X, classes, source, notes = prepare_rows(data, truth, ReadOptions(**read_options), choices, progress or quietly)
    if len(X) < _ROWS_PER_FOLD * folds:
        usable, least = count_of(len(X), "usable row"), _ROWS_PER_FOLD * folds
        raise ValueError(f"The table has {usable}, and {folds} folds take at least {least} (--folds).")
    if len(X) > max_rows:
        notes.append(f"Compared on a random sample of {max_rows:,} of the {len(X):,} rows (--max-rows).")
        sample = sample_index(len(X), max_rows, generator(plan.seed))
        X, classes = X[sample], None if classes is None else classes[sample]

    named = {title: method for title, method in listed.items() if isinstance(method, Named) and method.k_option}
    k, origin = n_clusters, "as asked"
    if k is not None:
        check_n_clusters(k, X)
    elif classes is not None and not find_k:
        k, origin = len(np.unique(classes)), "the number of classes"
    elif named := {title: method for title, method in named.items() if method.needs_k}:
        # The rule's own pick, since told to make one group every method would score the same.
        selection = select_k(X, random_state=plan.seed, n_jobs=n_jobs)
        k, origin = selection.rule_k, "which the validity indices favour"
        if selection.best_k == 1:
            notes.insert(0, "The table shows no natural groups, so these scores compare ways to cut it.")
    if named:
        notes.insert(0, f"Told k = {k}, {origin}: {some_of(named, 12)}.")
    built = {
        title: method.build(k if title in named else None) if isinstance(method, Named) else method
        for title, method in listed.items()
    }

    outcome = cross_validate({"": Problem(X, classes, built)}, plan, n_jobs, progress)
    failures = {method: text for (_, method), text in outcome.failures.items()}
    if outcome.runs["k"].isna().all():
        method, text = next(iter(failures.items()))
        raise ValueError(f"No method finished a run; {method} {text}")
    notes += [f"{method} {text}" for (_, method), text in outcome.warnings.items()]
    return Comparison(outcome.runs.droplevel("dataset"), failures, notes, len(X), plan, source.name, source.identity)
