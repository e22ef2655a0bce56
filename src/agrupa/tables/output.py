"""Write files whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path


def write_files(writers: Mapping[Path, Callable[[Path], object]], inputs: Sequence[os.stat_result | None] = ()) -> None:
    """Each function writes to the path that it is given. No file takes its place until all are complete."""
    for target in writers:
        if target.is_dir():
            raise ValueError(f"{target} is a folder, so no file can be written there.")
        if target.exists() and any(os.path.samestat(target.stat(), file) for file in inputs if file):
            raise ValueError(f"Writing {target} would overwrite the input; choose another place (--out).")
    drafts = {target: target.with_name(f".{secrets.token_hex(4)}-{target.name}") for target in writers}
    try:
        for target, write in writers.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target].touch(target.stat().st_mode & 0o777 | 0o200 if target.exists() else 0o666)
            write(drafts[target])
        for target, draft in drafts.items():
            os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(target)) from None
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
