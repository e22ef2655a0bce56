"""Write files whole or not at all, and never over an input."""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path


def part_name(number: int) -> str:
    """A file in the folder that stands for one table when workers write it."""
    return f"labelled-{number:06}.parquet"


def write_files(writers: Mapping[Path, Callable[[Path], object]], inputs: Sequence[os.stat_result | None] = ()) -> None:
    """Each function writes to the path that it is given. No file takes its place until all are complete."""
    check_writable(writers, inputs)
    drafts = {target: _hidden(target) for target in writers}
    made = sorted({folder for target in writers for folder in target.parents if not folder.exists()}, reverse=True)
    locks = ExitStack()
    try:
        for target in {target.parent: target for target in writers}.values():
            target.parent.mkdir(parents=True, exist_ok=True)
            _clear_old_drafts(target.parent, [own.name for own in writers], locks)
        for target, write in writers.items():
            drafts[target].touch(target.stat().st_mode & 0o777 | 0o200 if target.is_file() else 0o666)
            write(drafts[target])
        for target, draft in list(drafts.items()):
            if target.exists() and (target.is_dir() or draft.is_dir()):  # only a file can replace a file in one step
                drafts[draft] = target.rename(_hidden(target))
            os.replace(draft, target)
    except OSError as error:
        if error.filename and not Path(error.filename).absolute().is_relative_to(target.parent.absolute()):
            raise  # of the input, or of a temporary file
        raise OSError(error.errno, os.strerror(error.errno) if error.errno else str(error), str(target)) from None
    finally:
        with locks:
            for draft in drafts.values():
                _remove(draft)
        for folder in made:
            with suppress(OSError):  # it holds the results
                folder.rmdir()


def _hidden(target: Path) -> Path:
    return target.with_name(f".{secrets.token_hex(4)}-{target.name}")


def _remove(draft: Path) -> None:
    if draft.is_dir():  # under another name, no worker that is still running can add to it
        shutil.rmtree(draft.rename(_hidden(draft)))
    elif draft.exists():
        draft.unlink()


def _clear_old_drafts(folder: Path, names: list[str], locks: ExitStack) -> None:
    """Remove what a killed run left. A live run holds a shared lock on the folder, which ends with its process."""

    def clear() -> None:
        pattern = rf"(\.[0-9a-f]{{8}}-)+({'|'.join(map(re.escape, names))})(\.parts)?"
        for path in folder.iterdir():
            if re.fullmatch(pattern, path.name):
                _remove(path)

    with suppress(OSError):
        if sys.platform == "win32":  # where a file that is being written cannot be removed
            return clear()
        import fcntl

        locks.callback(os.close, handle := os.open(folder, os.O_RDONLY))
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            clear()
        fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)


def check_writable(targets: Iterable[Path], inputs: Sequence[os.stat_result | None] = ()) -> None:
    """Refuse what ``write_files`` would. Long jobs ask before they start."""
    for target in targets:
        _check_target(target, [file for file in inputs if file])


def _check_target(target: Path, inputs: list[os.stat_result]) -> None:
    def is_input(path: Path) -> bool:
        return path.exists() and any(os.path.samestat(path.stat(), file) for file in inputs)

    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(f"Cannot write {target}; choose another place (--out).")
    parts = list(target.iterdir()) if target.is_dir() else []
    if target.is_dir() and not (parts and all(re.fullmatch(r"labelled-\d+\.parquet", part.name) for part in parts)):
        raise ValueError(f"{target} is a folder, so no file can be written there.")
    if any(map(is_input, [target, *parts])):
        raise ValueError(f"Writing {target} would overwrite the input; choose another place (--out).")
    if target.suffix.lower() == ".parquet" and any(map(is_input, target.resolve().parents)):
        raise ValueError(f"{target} would become part of the input's folder; choose a place outside it (--out).")
