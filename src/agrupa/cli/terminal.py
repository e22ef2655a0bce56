"""What the subcommands print: summaries on standard output; progress and errors on standard error."""

import functools
import json
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn
from rich.table import Table
from rich.text import Text

_QUIET_SECONDS = 3.0  # in a log, work that ends sooner needs no progress lines
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object, style: str = "") -> Text:
    """Text from a user's file, made so that neither Rich nor the terminal acts on it."""
    return Text(_CONTROLS.sub(lambda control: repr(control[0])[1:-1], str(text)), style)


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, highlight=False, width=None if stream.isatty() else 120)


def say(lines: Iterable[object], style: str = "", stderr: bool = False) -> None:
    out = console(stderr)
    for line in lines:
        out.print(plain(line, style), soft_wrap=True)


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]], words: Sequence[str] = ()) -> None:
    """Columns are set to the right, as figures, except those named in ``words``."""
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="left" if heading in words else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console().print(table)


def say_json(facts: dict[str, Any]) -> None:
    print(json.dumps(facts))


def plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    """End a user's mistake with one sentence and exit code 2, and an interruption with one and exit code 130."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        try:
            with _ending_gently():
                return command(**given)
        except KeyboardInterrupt:
            say(["Interrupted; no file was left half written."], stderr=True)
            raise typer.Exit(130) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        except ValueError as error:
            message = str(error)
        except MemoryError:
            message = "There is not enough memory for this table."
        say([f"Error: {message}"], stderr=True)
        raise typer.Exit(2)

    return run


@contextmanager
def _ending_gently() -> Iterator[None]:
    """A request to terminate, or a closed terminal, is taken as Ctrl-C, so that unfinished files are removed."""
    on_main = threading.current_thread() is threading.main_thread()
    endings = [number for number in signal.Signals if on_main and number.name in ("SIGTERM", "SIGHUP")]
    heeded = [number for number in endings if signal.getsignal(number) != signal.SIG_IGN]  # not under nohup
    before = {number: signal.signal(number, signal.default_int_handler) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the current stage: a bar in a terminal, else lines once the work is long."""
    from numba.core import event

    from agrupa.kernels.blocks import watcher

    errors = console(stderr=True)

    class FirstRun(event.Listener):
        """Numba sends this event only for code that is not in its cache."""

        told = False

        def on_start(self, _: object) -> None:
            if not self.told:
                self.told = True
                errors.print("Compiling for this machine; later runs will start faster.")

        def on_end(self, _: object) -> None:
            pass

    stages = ["Starting"]

    def log() -> None:
        if not errors.is_terminal:
            errors.print(plain(f"{stages[-1]}..."))

    def show(stage: str) -> None:
        stages.append(stage)
        advance(0, None)
        if quiet.finished.is_set():
            log()

    def advance(done: int, total: int | None) -> None:
        """A pass over a streamed table has got this far. Without a total, the bar only pulses."""
        rows = "" if not done else f"{done:,} of {total:,} rows" if total else f"{done:,} rows"
        bar.tasks[0].total = total  # ``update`` takes None to mean no change
        bar.update(task, description=plain(stages[-1]).plain, completed=min(done, (total or 1) - 1), rows=rows)

    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(30),
        TextColumn("{task.fields[rows]}"),
    )
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    task = bar.add_task(stages[0], total=None, rows="")
    quiet = threading.Timer(_QUIET_SECONDS, log)
    with bar, event.install_listener("numba:compile", FirstRun()):
        quiet.start()
        watching = watcher.set(advance)
        try:
            yield show
        finally:
            watcher.reset(watching)
            quiet.cancel()
