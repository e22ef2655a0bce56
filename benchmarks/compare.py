"""Time ``agrupa reproduce`` against its targets. Exits with 1 if one is missed.

    python benchmarks/compare.py [--data-dir DIR] [--full]

A quick run must take under a minute, with an empty Numba cache too, and a full one under 30 minutes on two cores.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time

SETS = {"two-stage": 10, "fuzzy": 9}


def meets(study: str, title: str, options: list[str], scratch: str, limit: float) -> bool:
    command = [sys.executable, "-m", "agrupa", "reproduce", study, "--json", "--out", scratch, *options]
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": scratch}, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    facts = json.loads(done.stdout)
    verdict = "SETS MISSING" if len(facts["datasets"]) < SETS[study] else "met" if seconds < limit else "MISSED"
    print(f"{study:11}{title:19}{seconds:7.1f} s  limit {limit} s  {verdict}  ({facts['effort']})", flush=True)
    return verdict == "met"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data-dir", help="the raw UCI files; default: fetch the sets from OpenML")
    parser.add_argument("--full", action="store_true", help="time the full protocols too")
    args = parser.parse_args()
    data, met = ["--data-dir", args.data_dir] if args.data_dir else [], []
    for study in SETS:
        with tempfile.TemporaryDirectory() as scratch:
            met += [
                meets(study, f"quick, {cache} cache", [*data, "--quick"], scratch, 60) for cache in ("empty", "warm")
            ]
            if args.full:
                met.append(meets(study, "full", data, scratch, 1800))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
