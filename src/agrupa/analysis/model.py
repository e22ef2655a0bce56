"""A fitted preparation and clusterer, which can label the rows of other tables."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from agrupa.analysis.labelled import Judged, Labelled
from agrupa.analysis.model_file import Saved, read_model, write_model
from agrupa.analysis.streamed import Streamed
from agrupa.methods.fuzzy_cmeans import fuzzy_memberships
from agrupa.tables.access import Streaming, open_table
from agrupa.tables.output import write_files
from agrupa.tables.source import ReadOptions
from agrupa.tables.stream import Stream
from agrupa.tables.stream_fitting import block_matrix
from agrupa.tables.survey import Rules, Tell, survey
from agrupa.tables.words import count_of


class Model(Saved):
    """Made by ``agrupa.cluster`` (as ``result.model``) or by ``agrupa.load``."""

    @property
    def n_clusters(self) -> int:
        return self.grouping.n_clusters

    @property
    def columns(self) -> list[str]:
        """The columns that a table must have."""
        return self.preparation.names

    def __repr__(self) -> str:
        return f"<agrupa.Model: {count_of(self.n_clusters, 'group')} on {count_of(len(self.columns), 'column')}>"

    def predict(self, data: Any, *, stream: Streaming = None, **options: Any) -> Any:
        """A label for each row of a path, a data frame or an array; a lazy Dask array for a Dask table.

        The options are those of ``read_table``, and ``stream`` is that of ``cluster``.
        """
        return self.apply(data, ReadOptions(**options), stream).labels

    def label(self, data: Any, *, stream: Streaming = None, **options: Any) -> Any:
        """The rows as read, then cluster, confidence and outlier; a lazy Dask frame for a Dask table."""
        return self.apply(data, ReadOptions(**options), stream).table

    def save(self, path: str | os.PathLike[str]) -> None:
        write_files({Path(path): self.write})

    def write(self, path: Path) -> None:
        write_model(path, self)

    def apply(
        self, data: Any, options: ReadOptions, stream: Streaming = None, tell: Tell = lambda stage: None
    ) -> Labelled | Streamed:
        source = open_table(data, options, stream)
        if isinstance(source, Stream):
            return self._apply_to_stream(source, options, tell)
        tell("Labelling the rows")
        table, X, present = self.preparation.apply(source, options)
        return Labelled(table, self.judge(X, present), self.n_clusters)

    def judge(self, X: np.ndarray, present: np.ndarray, n_jobs: int | None = None) -> Judged:
        """X and ``present`` are what the preparation makes of some rows."""
        groups, confidence, outlier = self.grouping.label(X, n_jobs)
        labels, memberships, usable = self.numbering[groups], np.empty((len(X), 0)), present > 0
        if self.fuzzifier is not None:
            by_centre = fuzzy_memberships(X, self.grouping.prototypes, self.fuzzifier, n_jobs)
            memberships = by_centre @ np.eye(self.n_clusters)[self.numbering[self.grouping.prototype_labels]]
            confidence = memberships[np.arange(len(X)), labels]
            memberships[~usable] = np.nan
        labels[~usable], confidence[~usable] = -1, np.nan
        return Judged(labels, confidence, outlier & usable, memberships)

    def judge_block(self, rules: Rules, n_jobs: int | None, cells: pd.DataFrame, start: int) -> Judged:
        return self.judge(*block_matrix(rules, self.preparation, n_jobs, cells, start), n_jobs)

    def _apply_to_stream(self, stream: Stream, options: ReadOptions, tell: Tell) -> Streamed:
        preparation, known, options = self.preparation.matched(stream.source, options)
        found = survey(stream, options, known, known, tell)
        found.sample.refuse_doubtful_dates(known)
        found.sample.refuse_unreadable(known)
        judge = partial(replace(self, preparation=preparation).judge_block, found.rules, None)
        sample = Labelled(found.sample, self.judge(*preparation.matrix(found.sample)), self.n_clusters)
        tell("Labelling the rows")
        kept = stream.blocks.map(judge).kept() if stream.frame is None else None
        return Streamed(stream, found.rules, judge, sample, found.rows, self.n_clusters, kept)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that ``agrupa cluster`` or ``save`` wrote. A damaged or newer file raises ValueError."""
    return Model(**vars(read_model(Path(path).expanduser())))
