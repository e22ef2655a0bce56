"""Read and prepare a table as ``cluster`` does, and choose its number of groups."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agrupa.analysis.learning import keep_matrix, notes_on_use, rows_to_learn_from
from agrupa.analysis.recipe import Recipe, file_name
from agrupa.auto.selection import KSelection, select_k
from agrupa.kernels.rows import AnyRows
from agrupa.report.choose_k_page import choose_k_page
from agrupa.tables.access import open_table
from agrupa.tables.choices import match_choices
from agrupa.tables.fitting import prepare
from agrupa.tables.output import write_files
from agrupa.tables.source import ReadOptions, Source
from agrupa.tables.stream import Stream
from agrupa.tables.stream_fitting import prepare_stream
from agrupa.tables.words import count_of


@dataclass(frozen=True, eq=False)
class TableChoice:
    selection: KSelection
    source: Source
    n_rows: int
    notes: list[str]
    recipe: Recipe  # of the clustering that would follow

    def facts(self) -> dict[str, Any]:
        """Plain values for JSON, in which an undefined score is null."""
        found = self.selection
        return {
            "rows": self.n_rows,
            **{name: getattr(found, name) for name in ("best_k", "stability", "rule", "rule_k", "at_edge", "skipped")},
            "table": json.loads(found.table.reset_index().to_json(orient="records")),
            "advice": found.advice(),
            "notes": self.notes,
        }

    def to_html(self, path: Path) -> None:
        ks = dict.fromkeys([self.selection.best_k, *self.selection.favourites.values()])
        commands = {k: replace(self.recipe, n_clusters=k).command() for k in ks if k > 1}
        page = choose_k_page(self.selection, self.source.name, self.n_rows, self.notes, commands)
        write_files({path: lambda draft: draft.write_text(page, "utf-8", errors="replace")}, [self.source.identity])


def choose_k(
    data: Any,
    k_range: Iterable[int],
    reading: ReadOptions,
    choices: dict[str, Any],
    progress: Callable[[str], object],
    **options: Any,
) -> TableChoice:
    """``choices`` are the column options of ``cluster``, and the other keywords go to ``select_k``."""
    progress("Reading the table")
    opened = open_table(data, reading)
    if isinstance(opened, Stream):
        prepared, found = prepare_stream(opened, reading, progress, **choices)
        progress("Preparing the rows")
        rows: AnyRows = keep_matrix(opened, found.rules, prepared.preparation, None).learnt
        n_rows = len(opened.blocks)
    else:
        prepared = prepare(opened, reading, **choices)
        X, present, _ = prepared.preparation.matrix(prepared.table, None)
        rows, n_rows = X[rows_to_learn_from(present)], len(X)
    progress(f"Trying each k on {count_of(len(rows), 'row')}")
    selection = select_k(rows, k_range, **options)

    notes = notes_on_use(prepared, n_rows - len(rows))
    matched = match_choices([column.name for column in prepared.columns], **choices)
    recipe = Recipe(file_name(data), None, "auto", None, options.get("random_state", 0), None, matched, reading)
    return TableChoice(selection, prepared.table.source, n_rows, [*notes, *prepared.table.notes], recipe)
