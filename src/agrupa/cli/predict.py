"""``agrupa predict``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from agrupa.cli.options import File, Json, Out, Scheduler, Streaming, output_folder, read_options, with_options
from agrupa.cli.scheduler import connected
from agrupa.cli.terminal import progress, say, say_json, say_table


@with_options(reading=read_options)
def predict(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="A model.agrupa that 'agrupa cluster' wrote, or its folder.")
    ],
    file: File,
    out: Out = None,
    stream: Streaming = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Label the rows of another table with the groups of a saved model."""
    folder, model = output_folder(out, file), model / "model.agrupa" if model.is_dir() else model
    with connected(scheduler, stream) as streaming, progress() as show:
        from agrupa.analysis.model import load
        from agrupa.io.output_files import write_files
        from agrupa.io.source import ReadOptions

        saved = load(model)
        show("Reading the table")
        labelled = saved.apply(file, ReadOptions(**reading), streaming, show)
        notes = [*labelled.table.notes, *labelled.row_notes()]
        show("Writing the results")
        source = labelled.table.source
        target = folder / f"labelled{source.suffix}"
        write_files({target: labelled.write}, [source.identity, model.stat()])
    if as_json:
        say_json(labelled.counts | {"verdict": saved.verdict, "notes": notes, "files": [str(target)]})
        return
    say([f"Labelled {source.name} with the groups of {model}"], "bold")
    say_table(("Group", "Rows"), [(label, f"{size:,}") for label, size in enumerate(labelled.counts["sizes"])])
    say(["", *notes, "", f"Wrote {target}"])
