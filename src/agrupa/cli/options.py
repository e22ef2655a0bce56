"""The options that several subcommands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

File = Annotated[
    str,
    Argument(metavar="FILE", help="CSV or other text, a workbook, Parquet or a folder of it; - for standard input."),
]
Out = Annotated[
    Path | None, Option("--out", "-o", metavar="DIR", help="Where to write. Default: <FILE's name>-agrupa.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object instead of the summary.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seed of the random choices.")]
Streaming = Annotated[
    bool | None, Option("--stream/--no-stream", help="Read FILE a block at a time, or whole. Default: by its size.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster, whose workers can open FILE and DIR.")
]


def column_options(
    columns: Annotated[list[str] | None, Option(metavar="A,B", help="Use only these columns. Can be repeated.")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="A,B", help="Leave these columns out. Can be repeated.")] = None,
    role: Annotated[
        list[str] | None,
        Option(
            metavar="COL=ROLE",
            help="number, category, ordinal (or ordinal:S<M<L), yes/no, asymmetric, date, identifier or text.",
        ),
    ] = None,
    weight: Annotated[list[str] | None, Option(metavar="COL=W", help="Multiply a column's differences by W.")] = None,
    scale: Annotated[str, Option(metavar="HOW", help="auto, none, zscore, mad or range.")] = "auto",
) -> dict[str, Any]:
    weights = {}
    for name, text in _pairs(weight, "--weight").items():
        try:
            weights[name] = float(text.replace(",", "."))
        except ValueError:
            raise ValueError(f"The weight of column {name!r} must be a number, not {text!r}.") from None
    return {"columns": columns, "ignore": ignore, "roles": _pairs(role, "--role"), "weights": weights, "scale": scale}


def read_options(
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook, by name or from 1.")] = None,
    header: Annotated[int | None, Option(metavar="LINE", help="The line of column names; 0 for none.")] = None,
    delimiter: Annotated[str | None, Option(metavar="MARK", help="A character, tab or space.")] = None,
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark: . or ,")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as utf-8 or cp1252.")] = None,
    dates: Annotated[str | None, Option(metavar="ORDER", help="dmy or mdy, for dates like 01/02/2024.")] = None,
    missing: Annotated[
        list[str] | None, Option(metavar="MARK", help="Another mark for a gap. Can be repeated.")
    ] = None,
    keep_codes: Annotated[bool, Option("--keep-codes", help="Take numbers like -999 as values, not gaps.")] = False,
    keep_totals: Annotated[bool, Option("--keep-totals", help="Cluster rows of totals like any other.")] = False,
) -> dict[str, Any]:
    return locals()


def with_options(**groups: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of each group; its keyword of the group's name gets what the group returns."""
    options = {keyword: inspect.signature(group).parameters for keyword, group in groups.items()}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            for keyword, group in groups.items():
                given[keyword] = group(**{name: given.pop(name) for name in options[keyword]})
            command(**given)

        own = [option for name, option in inspect.signature(command).parameters.items() if name not in groups]
        every = [*own, *(option for group in options.values() for option in group.values())]
        run.__signature__ = inspect.Signature([option.replace(kind=option.KEYWORD_ONLY) for option in every])  # type: ignore[attr-defined]
        run.__annotations__ = {option.name: option.annotation for option in every}
        return run

    return decorate


def output_folder(out: Path | None, file: str) -> Path:
    path = Path(file).expanduser()
    if file != "-" and path.is_dir():
        # Results inside the folder would be taken for more of its rows, by other programs if not by this one.
        path = path.resolve()
        beside = path.parent if Path.cwd().is_relative_to(path) else Path()
        folder = (out or beside / f"{path.name.removesuffix('.parquet')}-agrupa").expanduser()
        if folder.resolve().is_relative_to(path):
            raise ValueError(f"{folder} would become part of the input's folder; choose a place outside it (--out).")
    else:
        stem = "stdin" if file == "-" else Path(path.name.removesuffix(".gz").removesuffix(".zst")).stem
        folder = (out or Path(f"{stem}-agrupa")).expanduser()
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, but --out takes a folder.")
    return folder


def _pairs(given: list[str] | None, option: str) -> dict[str, str]:
    pairs = {}
    for pair in given or ():
        name, equals, value = pair.rpartition("=")
        if not equals:
            raise ValueError(f"{option} takes a column, an equals sign and a value, not {pair!r}.")
        pairs[name] = value
    return pairs
