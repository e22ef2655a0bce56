"""A fitted preparer and grouping, which can label the rows of other tables."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from agrupa.analysis.labelled import Labelled, label_table
from agrupa.analysis.model_file import Saved, read_model, write_model
from agrupa.io.opening import Streaming, open_table
from agrupa.io.output_files import write_files
from agrupa.io.source import ReadOptions
from agrupa.messages import count_of, shortened, some_of
from agrupa.schema.inference import Progress, quietly


class Model(Saved):
    """Made by ``agrupa.cluster`` (as ``result.model``) or by ``agrupa.load``."""

    @property
    def n_clusters(self) -> int:
        return self.grouping.n_clusters

    @property
    def columns(self) -> list[str]:
        """The columns that a table must have."""
        return self.preparer.get_feature_names_out().tolist()

    def __repr__(self) -> str:
        return f"<agrupa.Model: {count_of(self.n_clusters, 'group')} on {count_of(len(self.columns), 'column')}>"

    def predict(self, data: Any, *, stream: Streaming = None, **options: Any) -> Any:
        """A label for each row of a path, a data frame or an array; a lazy Dask array for a Dask table.

        The options are those of ``read_table``, and ``stream`` is that of ``cluster``.
        """
        return self.apply(data, ReadOptions(**options), stream).labels

    def label(self, data: Any, *, stream: Streaming = None, **options: Any) -> Any:
        """The rows as read, then cluster, confidence and outlier; a lazy Dask frame for a Dask table."""
        return self.apply(data, ReadOptions(**options), stream).frame()

    def save(self, path: str | os.PathLike[str]) -> None:
        write_files({Path(path): self.write})

    def write(self, path: Path) -> None:
        write_model(path, self)

    def apply(
        self, data: Any, options: ReadOptions, stream: Streaming = None, progress: Progress = quietly
    ) -> Labelled:
        table = self.preparer.read(open_table(data, options, stream), options, progress)
        shares = np.isnan(self.preparer.encoder(table)(table.sample)).mean(axis=0)
        emptiest, names = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)], self.columns
        if named := some_of(f"{shortened(names[at], 40)} ({max(shares[at], 0.01):.0%})" for at in emptiest):
            table.notes.append(f"Gaps and new values were left out of the comparison: {named}.")
        progress("Labelling the rows")
        return label_table(table, self.preparer, self.grouping)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that ``agrupa cluster`` or ``save`` wrote. A damaged or newer file raises ValueError."""
    return Model(**vars(read_model(Path(path).expanduser())))
