"""The preparation of a table as a scikit-learn transformer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from agrupa.io.opening import open_table
from agrupa.io.source import ReadOptions, Source
from agrupa.kernels.rows import Rows
from agrupa.matrix.imputation import choose_donors, imputed
from agrupa.matrix.typed_rows import TypedRows
from agrupa.messages import some_of
from agrupa.preprocessing.answers import answer_notes
from agrupa.preprocessing.categories import place_categories
from agrupa.preprocessing.column_selection import select_columns
from agrupa.preprocessing.feature import Feature, encode_rows
from agrupa.preprocessing.moments import with_exact_moments
from agrupa.schema.batch import Batch
from agrupa.schema.choices import Choices, ColumnFinder, match_choices
from agrupa.schema.column_format import ColumnFormat
from agrupa.schema.inference import Progress, infer_table, quietly
from agrupa.schema.table import Table


class TablePreparer(TransformerMixin, BaseEstimator):
    """Turn a table of mixed columns, with missing values, into the finite matrix that ``agrupa.cluster`` clusters.

    The parameters are those of ``agrupa.cluster``. X is a data frame, an array or a path, and its columns are matched
    by name. Every row of X gives one row of the matrix.

    Attributes
    ----------
    roles_ : dict
        The role of every column.
    set_aside_ : dict
        The reason for each column that is not used.
    """

    def __init__(
        self,
        *,
        columns: Sequence[Any] | None = None,
        ignore: Sequence[Any] | None = None,
        roles: Mapping[Any, Any] | None = None,
        weights: Mapping[Any, float] | None = None,
        scale: str = "auto",
    ) -> None:
        self.columns = columns
        self.ignore = ignore
        self.roles = roles
        self.weights = weights
        self.scale = scale

    def fit(self, X: Any, y: None = None) -> Self:
        self.fit_source(open_table(X, ReadOptions(), stream=False), ReadOptions())
        return self

    def fit_transform(self, X: Any, y: None = None) -> np.ndarray:
        """``fit`` and ``transform``, reading X once."""
        return self._finite(self.fit_source(open_table(X, ReadOptions(), stream=False), ReadOptions()))

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._finite(self.read(open_table(X, ReadOptions(), stream=False), ReadOptions()))

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """The names of the columns in use. Each gives one column of the matrix."""
        check_is_fitted(self)
        return np.array([feature.name for feature in self.features_], dtype=object)

    @classmethod
    def restored(cls, features: list[Feature], dtype: np.dtype, keep_totals: bool) -> Self:
        """From what a model file holds. It can read and encode, but has no donors for ``transform``."""
        preparer = cls()
        preparer.features_, preparer.dtype_, preparer.keep_totals_ = features, dtype, keep_totals
        return preparer

    def fit_source(self, source: Source, options: ReadOptions, progress: Progress = quietly) -> Table:
        """Fit to an open table of any size, and return it with its types."""
        choices = match_choices(source.columns, **self.get_params())
        table = infer_table(source, options, _declared_formats(source, choices), (), progress)
        columns, features = select_columns(table, choices)
        table.refuse_doubtful_dates(feature.name for feature in features)
        sample = table.schema.values(table.sample)
        table.notes.extend(answer_notes(features, sample, table.sample.rows))
        if choices.scale in ("zscore", "mad"):
            features = with_exact_moments(features, table, choices.scale)
        self.features_, self.keep_totals_ = place_categories(features, sample), options.keep_totals
        # Standardised values need no more than float32; raw coordinates may.
        self.dtype_ = np.dtype(np.float64 if choices.scale == "none" else np.float32)
        self.donors_ = choose_donors(encode_rows(self.features_, sample, self.dtype_))
        self.choices_, self.columns_, self.n_features_in_ = choices, columns, len(columns)
        self.roles_ = {column.name: column.role for column in columns}
        self.set_aside_ = {column.name: column.reason for column in columns if column.reason}
        self.feature_names_in_ = np.array(list(self.roles_), dtype=object)
        return table

    def read(self, source: Source, options: ReadOptions, progress: Progress = quietly) -> Table:
        """Give another table the types that the first had."""
        features = self._matched(source)
        # Yes and no may be spelled in words in one file and in figures in the next.
        known = {feature.name: feature.form for feature in features if feature.role not in ("yes/no", "asymmetric")}
        options = replace(options, keep_totals=options.keep_totals or self.keep_totals_)
        table = infer_table(source, options, known, known, progress)
        table.refuse_doubtful_dates(known)
        table.refuse_unreadable(known)
        return table

    def encoder(self, table: Table, totals: bool = False) -> Callable[[Batch], np.ndarray]:
        """A function from the table's rows to the matrix, with NaN for missing cells and, by default, for totals."""
        features, schema, dtype = self._matched(table.source), table.schema, self.dtype_

        def encode(batch: Batch) -> np.ndarray:
            X = encode_rows(features, schema.values(batch, (feature.name for feature in features)), dtype)
            X[np.isin(batch.rows, () if totals else schema.totals)] = np.nan
            return X

        return encode

    def typed(self, matrix: Rows) -> TypedRows:
        return TypedRows(matrix, [feature.type for feature in self.features_], self.donors_)

    def _finite(self, table: Table) -> np.ndarray:
        return imputed(np.concatenate([*map(self.encoder(table, totals=True), table.batches)]), self.donors_)

    def _matched(self, source: Source) -> list[Feature]:
        """The features under the names that this table has for them."""
        finder = ColumnFinder(source.columns)
        if absent := [feature.name for feature in self.features_ if finder.find(feature.name) is None]:
            raise ValueError(f"The model needs columns that {source.name} lacks: {some_of(map(repr, absent))}.")
        return [replace(feature, name=str(finder.find(feature.name))) for feature in self.features_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _declared_formats(source: Source, choices: Choices) -> dict[str, ColumnFormat]:
    known, stored = {}, source.header.dtypes
    for name, role in choices.roles.items():
        if role == "number" and stored[name].kind not in "Mm":
            known[name] = ColumnFormat("number", magnitudes=False)
        elif (role in ("category", "identifier", "text") or name in choices.orders) and stored[name].kind not in "biuf":
            known[name] = ColumnFormat("text")
    return known
