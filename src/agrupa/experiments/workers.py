"""Run many small tasks in order, in other processes once there is enough work to pay for starting them."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from agrupa.kernels.chunks import thread_count

Progress = Callable[[str], object] | None

WORTH_PROCESSES = 8.0  # seconds of work left; a new process spends about three on imports
_PROGRESS_STEPS = 20


def run_tasks[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int | None, progress: Progress, stage: str
) -> list[Result]:
    """Every task has one thread wherever it runs, so ``n_jobs`` changes neither its result nor its time."""
    results: list[Result] = []
    tell, step = progress or (lambda stage: None), max(1, len(tasks) // _PROGRESS_STEPS)
    tell(f"{stage}: 0 of {len(tasks):,}")
    for result in _results(function, tasks, thread_count(n_jobs)):
        results.append(result)
        if len(results) % step == 0:
            tell(f"{stage}: {len(results):,} of {len(tasks):,}")
    return results


def _results[Task, Result](function: Callable[[Task], Result], tasks: Sequence[Task], workers: int) -> Iterator[Result]:
    # The first tasks run here, so that kernels are compiled once and the workers find them in the cache.
    done = 0
    with threadpool_limits(1):
        for task in tasks:
            start = time.perf_counter()
            yield function(task)
            done += 1
            if min(workers, done) > 1 and (time.perf_counter() - start) * (len(tasks) - done) > WORTH_PROCESSES:
                break
        else:
            return
    # Processes, since small fits spend much of their time in Python, where threads would wait for each other.
    with parallel_config("loky", inner_max_num_threads=1):
        pool = Parallel(workers, return_as="generator")
    try:
        yield from pool(delayed(function)(task) for task in tasks[done:])
    except BrokenExecutor as error:
        raise ChildProcessError("A worker process died, perhaps for lack of memory; try --jobs 1.") from error
