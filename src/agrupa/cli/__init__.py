"""The ``agrupa`` command. Each subcommand imports what it needs when it runs, so that ``--help`` is instant."""

import atexit
import gc
from typing import Annotated

import typer

from agrupa import __version__
from agrupa.cli.choose_k import choose_k
from agrupa.cli.cluster import cluster, demo
from agrupa.cli.compare import compare
from agrupa.cli.predict import predict
from agrupa.cli.reproduce import reproduce
from agrupa.cli.terminal import plain_errors

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (cluster, predict, choose_k, compare, reproduce, demo):
    app.command()(plain_errors(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"agrupa {__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _agrupa(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find the groups in a table: how many, which rows, why, and whether to believe them.

    Try "agrupa demo", then "agrupa cluster FILE".
    """


def main() -> None:
    # Sweeping the libraries' million objects for cycles, while they load and again at the end, takes a second.
    gc.set_threshold(20_000, 50, 100)
    atexit.register(gc.freeze)
    app(prog_name="agrupa")
