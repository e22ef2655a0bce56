"""``agrupa reproduce``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agrupa.cli.compare import Jobs
from agrupa.cli.options import Json, Seed, output_folder
from agrupa.cli.terminal import progress, say, say_json, say_table


def reproduce(
    study: Annotated[str, Argument(metavar="STUDY", help="two-stage or fuzzy.")],
    quick: Annotated[bool, Option("--quick", help="Every set and method, but few runs.")] = False,
    data_dir: Annotated[
        Path | None, Option(metavar="DIR", help="A folder of raw UCI files. Default: fetch the sets from OpenML.")
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="DIR", help="Where to write. Default: <STUDY>-agrupa.")
    ] = None,
    jobs: Jobs = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Rerun a published study, and test each of its claims."""
    if study not in ("two-stage", "fuzzy"):
        raise ValueError(f"There is no study {study!r}; the studies are two-stage and fuzzy.")
    folder = output_folder(out, study)
    table, page = folder / "results.csv", folder / "report.html"
    with progress() as show:
        from agrupa.experiments.fuzzy_study import run_fuzzy
        from agrupa.experiments.output import write_outputs
        from agrupa.experiments.two_stage_study import run_two_stage
        from agrupa.io.output_files import check_writable

        check_writable([table, page])
        show("Loading the data sets")
        found = (run_fuzzy if study == "fuzzy" else run_two_stage)(quick, data_dir, seed, jobs, show)
        show("Drawing the page")
        write_outputs({table: found.results(), page: found.page()})
    if as_json:
        claims = [{"claim": one.text, "verdict": one.verdict, "rule": one.rule, **one.evidence} for one in found.claims]
        facts = {"study": study, "effort": found.effort, "datasets": list(found.classes), "claims": claims}
        say_json(facts | {"notes": found.notes, "files": [str(table), str(page)]})
        return
    say([f"{found.title}: {found.effort}", ""], "bold")
    cases = ("holds", "fails", "open")
    rows = [(one.verdict, *(len(one.evidence.get(case, ())) for case in cases), one.text) for one in found.claims]
    say_table(("Verdict", *map(str.title, cases), "Claim"), rows, words=["Verdict", "Claim"])
    caution = ["A quick run leaves open much that the full one decides."] if quick else []
    say(["", *caution, *found.notes, f"Wrote {table.name}, {page.name} in {folder}"])
