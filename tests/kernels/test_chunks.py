from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from agrupa.kernels.chunks import map_chunks, map_tasks, one_blas_thread, thread_count


def blas_threads(_=None):
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_chunks_cover_the_rows_in_order():
    X = np.arange(5_000)
    parts = list(map_chunks(lambda rows: rows, X, row_work=1 << 15, n_jobs=3))
    assert len(parts) == 10
    np.testing.assert_array_equal(np.concatenate(parts), X)


def test_nested_tasks_finish():
    assert list(map_tasks(lambda n: sum(map_tasks(abs, range(n), 2)), [3, 4, 5], 2)) == [3, 6, 10]


def test_blas_is_limited_inside_and_restored_after_a_failure():
    assert list(map_tasks(blas_threads, [0, 1], 2)) == [{1}, {1}]
    before = blas_threads()
    with pytest.raises(ZeroDivisionError):
        list(map_tasks(lambda n: 1 / n, [1, 0], 2))
    assert blas_threads() == before


def test_another_thread_may_limit_blas_afterwards():
    def own_limit():
        with threadpool_limits(3, "blas"):
            return blas_threads()

    list(map_tasks(abs, [0, 1], 2))
    with ThreadPoolExecutor(1) as other:
        assert other.submit(own_limit).result() == {3}


def test_the_last_thread_out_restores_blas():
    with ThreadPoolExecutor(1) as other:
        with one_blas_thread():
            pass  # loads every BLAS
        before, later = blas_threads(), one_blas_thread()
        with one_blas_thread():
            other.submit(later.__enter__).result()
        assert blas_threads() == {1}
        other.submit(later.__exit__, None, None, None).result()
        assert blas_threads() == before


def test_zero_jobs_is_refused():
    with pytest.raises(ValueError, match="n_jobs"):
        thread_count(0)
