import numpy as np
import pandas as pd
import pytest

from agrupa.analysis.demo import demo_table


@pytest.fixture(autouse=True)
def small_blocks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("agrupa.kernels.blocks.BLOCK_BYTES", 100_000)


@pytest.fixture(scope="session")
def blobs():
    """Four clear groups, one after another, and then 30 rows that lie far from them all."""
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(5), [12_000, 9_000, 6_000, 3_000, 30])
    centres = np.vstack([10 * np.eye(4), np.full(4, -20)])
    return centres[truth] + rng.standard_normal((len(truth), 4)), truth


@pytest.fixture(scope="session")
def customers():
    """More rows than a sample takes, if the test lowers that, and sorted."""
    return pd.DataFrame(demo_table(6_000)).sort_values("age", ignore_index=True)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr("agrupa.schema.inference.SAMPLE_ROWS", 2_500)
