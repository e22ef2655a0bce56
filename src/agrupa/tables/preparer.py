"""The preparation of a table as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from agrupa.tables.fitting import prepare
from agrupa.tables.read import Table
from agrupa.tables.source import ReadOptions


class TablePreparer(TransformerMixin, BaseEstimator):
    """Turn a table of mixed columns, with gaps, into the finite matrix that ``agrupa.cluster`` clusters.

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
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: None = None) -> np.ndarray:
        """``fit`` and ``transform``, reading X once."""
        table = self._fit(X)
        return self.preparation_.matrix(table).X

    def _fit(self, X: Any) -> Table:
        prepared = prepare(X, ReadOptions(), **self.get_params())
        self.preparation_ = prepared.preparation
        self.roles_ = {column.name: column.role for column in prepared.columns}
        self.set_aside_ = {column.name: column.reason for column in prepared.columns if column.reason}
        self.n_features_in_ = len(prepared.columns)
        self.feature_names_in_ = np.array(list(self.roles_), dtype=object)
        return prepared.table

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.preparation_.apply(X, ReadOptions())[1].X

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """The names of the columns in use. Each gives one column of the matrix."""
        check_is_fitted(self)
        return np.array(self.preparation_.names, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.transformer_tags.preserves_dtype = []
        return tags
