"""Read and prepare a table as ``cluster`` does, and choose its number of groups."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agrupa.analysis.pipeline import prepare
from agrupa.analysis.recipe import Recipe, file_name
from agrupa.io.output_files import write_files
from agrupa.io.source import ReadOptions, Source
from agrupa.messages import count_of
from agrupa.model_selection.select_k import KSelection, select_k
from agrupa.report.choose_k_page import choose_k_page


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
    prepared = prepare(data, reading, choices, progress)
    source, rows = prepared.table.source, prepared.rows.complete
    progress(f"Trying each k on {count_of(len(rows), 'row')}")
    selection, seed = select_k(rows, k_range, **options), options.get("random_state", 0)
    recipe = Recipe(file_name(data), None, "auto", None, seed, None, prepared.preparer.choices_, reading)
    return TableChoice(selection, source, len(source.blocks), prepared.notes(), recipe)
