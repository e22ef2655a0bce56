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
from agrupa.kernels.chunks import fill_chunks
from agrupa.methods.fuzzy_cmeans import fuzzy_memberships
from agrupa.tables.access import Streaming, open_table
from agrupa.tables.gaps import other_fillings
from agrupa.tables.output import write_files
from agrupa.tables.preparation import Encoded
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
        table, rows = self.preparation.apply(source, options)
        table.notes += self.preparation.gap_notes(table, rows)
        return Labelled(table, self.judge(rows), self.n_clusters)

    def judge(self, rows: Encoded, n_jobs: int | None = None) -> Judged:
        X, usable = rows.X, rows.present > 0
        groups = self.grouping.predict(X, n_jobs)
        confidence, outlier, memberships = self._score(X, groups, n_jobs)

        def doubt(X: np.ndarray, gaps: np.ndarray, groups: np.ndarray, confidence: np.ndarray) -> None:
            """A filled cell is a guess, so a row is as sure as it is on average over several guesses."""
            for at, guesses in other_fillings(X, gaps, self.preparation.donors):
                flat = guesses.reshape(-1, X.shape[1])
                shares = self._memberships(flat, 1).reshape(len(at), -1, self.n_clusters).mean(axis=1)
                confidence[at] = shares[np.arange(len(at)), groups[at]]

        if rows.gaps.size:
            fill_chunks(doubt, X, rows.unpacked(), groups, confidence, row_work=1 << 10, n_jobs=n_jobs)
        labels = self.numbering[groups]
        labels[~usable], confidence[~usable], memberships[~usable] = -1, np.nan, np.nan
        return Judged(labels, confidence, outlier & usable, memberships)

    def _score(
        self, X: np.ndarray, groups: np.ndarray, n_jobs: int | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        confidence, outlier = self.grouping.judge(X, groups, n_jobs)
        if self.fuzzifier is None:
            return confidence, outlier, np.empty((len(X), 0))
        memberships = self._memberships(X, n_jobs)
        return memberships[np.arange(len(X)), groups], outlier, memberships[:, np.argsort(self.numbering)]

    def _memberships(self, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """In the grouping's groups, before ``numbering``."""
        if self.fuzzifier is None:
            return self.grouping.memberships(X, n_jobs)
        by_centre = fuzzy_memberships(X, self.grouping.prototypes, self.fuzzifier, n_jobs)
        return by_centre @ np.eye(self.n_clusters)[self.grouping.prototype_labels]

    def judge_block(self, rules: Rules, n_jobs: int | None, cells: pd.DataFrame, start: int) -> Judged:
        return self.judge(block_matrix(rules, self.preparation, n_jobs, cells, start), n_jobs)

    def _apply_to_stream(self, stream: Stream, options: ReadOptions, tell: Tell) -> Streamed:
        preparation, known, options = self.preparation.matched(stream.source, options)
        found = survey(stream, options, known, known, tell)
        found.sample.refuse_doubtful_dates(known)
        found.sample.refuse_unreadable(known)
        judge = partial(replace(self, preparation=preparation).judge_block, found.rules, None)
        rows = preparation.matrix(found.sample)
        found.sample.notes += self.preparation.gap_notes(found.sample, rows)
        sample = Labelled(found.sample, self.judge(rows), self.n_clusters)
        tell("Labelling the rows")
        kept = stream.blocks.map(judge).kept() if stream.frame is None else None
        return Streamed(stream, found.rules, judge, sample, found.rows, self.n_clusters, kept)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that ``agrupa cluster`` or ``save`` wrote. A damaged or newer file raises ValueError."""
    return Model(**vars(read_model(Path(path).expanduser())))
