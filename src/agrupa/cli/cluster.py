"""``agrupa cluster`` and ``agrupa demo``."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from agrupa.cli.options import (
    File,
    Json,
    Out,
    Scheduler,
    Seed,
    Streaming,
    column_options,
    output_folder,
    read_options,
    with_options,
)
from agrupa.cli.scheduler import connected
from agrupa.cli.terminal import progress, say, say_json, say_table

if TYPE_CHECKING:
    from agrupa.analysis.result import Result

_MOST_LINES = 20


@with_options(choices=column_options, reading=read_options)
def cluster(
    file: File,
    out: Out = None,
    n_clusters: Annotated[
        str | None,
        Option(
            "-k", "--n-clusters", metavar="N", help="The number of groups, or a range such as 4-6. Default: find it."
        ),
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="auto, somk, somak, ascak, soinak, soinn, asca, ant-kmeans, kmeans or fcm.")
    ] = "auto",
    min_size: Annotated[
        str | None, Option(metavar="N", help="The fewest rows that make a group, or a share: 5%.")
    ] = None,
    seed: Seed = 0,
    no_report: Annotated[bool, Option("--no-report", help="Write no report.html.")] = False,
    stream: Streaming = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    *,
    choices: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Find the groups in a table, and write its labelled rows, a report and a model."""
    options = {"n_clusters": _count(n_clusters), "method": method, "min_size": _size(min_size), "random_state": seed}
    folder = output_folder(out, file)
    with connected(scheduler, stream) as streaming:
        _run(file, folder, as_json, options | choices | reading | {"stream": streaming}, report=not no_report)


def demo(
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="Where to write.")] = Path("demo-agrupa"),
    as_json: Json = False,
) -> None:
    """Make up a table of customers and cluster it."""
    from agrupa.analysis.demo import demo_table
    from agrupa.io.output_files import write_files

    file = output_folder(out, "demo") / "synthetic-customers.csv"
    content = demo_table().to_csv(index=False).encode()
    if file.exists() and file.read_bytes() != content:
        raise ValueError(f"{file} is not the demo's own table, and would be overwritten; choose another --out.")
    write_files({file: lambda path: path.write_bytes(content)})
    say([f"Made a synthetic table of customers. This is what 'agrupa cluster {file}' finds in it.", ""], stderr=as_json)
    _run(str(file), file.parent, as_json, {})


def _count(text: str | None) -> int | tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r" *(\d+) *(?:[-\N{EN DASH}] *(\d+) *)?", text)):
        raise ValueError(f"-k takes a whole number from 1 or a range such as 4-6, not {text!r}.")
    return (int(found[1]), int(found[2])) if found[2] else int(found[1])


def _size(text: str | None) -> float | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r" *(\d+|0?\.\d+)|(\d+(?:[.,]\d+)?) *% *", text)):
        raise ValueError(f"--min-size takes a whole number from 1 or a share such as 5%, not {text!r}.")
    return float(found[2].replace(",", ".")) / 100 if found[2] else float(text) if "." in text else int(text)


def _run(file: str, folder: Path, as_json: bool, options: dict[str, Any], report: bool = True) -> None:
    with progress() as show:
        from agrupa.analysis.run import cluster
        from agrupa.io.output_files import check_writable

        check_writable([folder / "model.agrupa"])
        result = cluster(file, progress=show, **options)
        show("Writing the results")
        written = result.to_folder(folder, report)
    if as_json:
        say_json(_facts(result) | {"files": [str(path) for path in written]})
    else:
        _summarise(result, refitted=report)
        say(["", f"Wrote {', '.join(path.name for path in written)} in {folder}"])
    if not report and (folder / "report.html").exists():
        say([f"The report.html in {folder} is from an earlier run."], stderr=True)


def _facts(result: Result) -> dict[str, Any]:
    return {
        **result.labelled.counts,
        "verdict": result.verdict,
        "method": result.model.method,
        "names": [group.name for group in result.groups],
        "descriptions": [group.description for group in result.groups],
        "importance": result.importance.to_dict(),
        "roles": result.roles,
        "set_aside": result.set_aside,
        "notes": result.notes,
    }


def _summarise(result: Result, refitted: bool) -> None:
    from agrupa.report.wording import cut_words, fine_percent, headline, meaning, stability_words

    verdict, source = (result.verdict, result.n_clusters), result.labelled.table.source
    say([f"{headline(*verdict)} in {source.name} ({result.n_rows:,} rows)"], "bold")
    say([meaning(*verdict)])
    if refitted:
        say([". ".join(stability_words(result.stability, *verdict))])
    if refitted and result.best_cut:
        say(["", cut_words(result.best_cut), f"  {result.best_cut.command}"])
    elif verdict == ("none", 1):
        say(["To cut them into segments anyway, give a number or a range, as in -k 2-6."])
    say([""])
    if result.n_clusters > 1:
        groups = result.groups[:_MOST_LINES]
        rows = [(group.label, f"{group.size:,}", fine_percent(group.share), group.name) for group in groups]
        say_table(("Group", "Rows", "Share", "Name"), rows, words=["Name"])
        traits = "What sets it apart (its median or share vs the other rows')"
        say([""])
        say_table(("Group", traits), [(group.label, group.description) for group in groups], words=[traits])
        say([*_more(result.n_clusters, "groups"), ""])
    say([*result.column_notes(), *result.notes[:_MOST_LINES], *_more(len(result.notes), "notes")])


def _more(count: int, noun: str) -> list[str]:
    return [f"... and {count - _MOST_LINES:,} more {noun}; --json lists them all."] if count > _MOST_LINES else []
