import os
import shutil
import subprocess
import sys
from pathlib import Path

from agrupa.kernels import jit


def test_the_cache_follows_a_helper_in_another_file_and_outlives_damage(tmp_path):
    (package := tmp_path / "copy" / "kernels").mkdir(parents=True)
    shutil.copy(jit.__file__, package)
    opening = "from kernels.jit import kernel\n"
    (package / "caller.py").write_text(f"{opening}from kernels.helper import part\n@kernel\ndef whole(): return part()")

    def run(value):
        """The kernel's answer, and whether it came from the cache."""
        (package / "helper.py").write_text(f"{opening}@kernel\ndef part(): return {value}")
        script = "from kernels.caller import whole; print(whole(), len(whole.stats.cache_hits))"
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run([sys.executable, "-Bc", script], cwd=package.parent, env=settings, capture_output=True)
        return done.stdout.decode().split()

    assert run(1) == ["1", "0"]
    old = {path: path.read_bytes() for path in Path(tmp_path).rglob("*.nbc")}
    assert run(2) == ["2", "0"]
    for path, code in old.items():  # as if the disk had filled once the index was written
        path.write_bytes(code)
    assert run(2) == ["2", "0"]
    for path in tmp_path.rglob("*.nbi"):
        path.write_bytes(b"")
    assert [run(2), run(2)] == [["2", "0"], ["2", "1"]]
    for path in [*tmp_path.rglob("*.nb[ic]")]:  # neither readable nor replaceable
        path.unlink()
        path.mkdir()
    assert run(2) == ["2", "0"]
