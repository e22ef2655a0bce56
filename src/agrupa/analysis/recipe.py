"""The options of a run, and the command that repeats it."""

import os
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from agrupa.auto.constraints import GroupCount
from agrupa.io.source import ReadOptions
from agrupa.schema.choices import Choices

_FLAGS = {"n_clusters": "-k", "random_state": "--seed", "roles": "--role", "weights": "--weight"}
_DEFAULTS = {"method": "auto", "scale": "auto", "random_state": 0}


def file_name(data: Any) -> str | None:
    """Without its folders, which are no business of a report's reader."""
    return (Path(data).name or Path(data).resolve().name) if isinstance(data, str | os.PathLike) else None


@dataclass(frozen=True)
class Recipe:
    file: str | None
    n_clusters: GroupCount
    method: str
    min_size: float | None
    random_state: int
    n_jobs: int | None
    choices: Choices
    reading: ReadOptions

    def command(self) -> str:
        """For a POSIX shell if the table was a file, and otherwise for Python."""
        options = self._options()
        if self.file is None:
            return f"agrupa.cluster({', '.join(['table', *(f'{name}={value!r}' for name, value in options.items())])})"
        words = ["agrupa", "cluster", f"./{self.file}" if self.file.startswith("-") and self.file != "-" else self.file]
        for name, value in options.items():
            flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
            words += [flag] if value is True else [word for text in _arguments(name, value) for word in (flag, text)]
        return shlex.join(words)

    def _options(self) -> dict[str, Any]:
        choices = self.choices
        options = {
            "n_clusters": _plain(self.n_clusters),
            "method": self.method,
            "min_size": _plain(self.min_size),
            "columns": choices.columns,
            "ignore": choices.ignore,
            "roles": {**choices.roles, **choices.orders},
            "weights": choices.weights,
            "scale": choices.scale,
            "random_state": self.random_state,
            **asdict(self.reading),
        }
        given = {name: value for name, value in options.items() if value or (name == "header" and value == 0)}
        return {name: value for name, value in given.items() if value != _DEFAULTS.get(name)}


def _plain(value: Any) -> Any:
    """Python's own numbers, which print as they are typed."""
    return tuple(map(int, value)) if np.ndim(value) else np.asarray(value).item()


def _arguments(name: str, value: Any) -> list[str]:
    if name == "n_clusters" and isinstance(value, tuple):
        return ["-".join(map(str, value))]
    if isinstance(value, dict):
        return [f"{column}={'ordinal:' + '<'.join(to) if isinstance(to, list) else to}" for column, to in value.items()]
    if isinstance(value, list | tuple):
        return list(value) if name == "missing" or "," in "".join(value) else [",".join(value)]
    return ["tab" if name == "delimiter" and value == "\t" else str(value)]
