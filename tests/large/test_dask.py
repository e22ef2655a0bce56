import json
import os
import pickle
from importlib import import_module
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone
from typer.testing import CliRunner

import agrupa
from agrupa import SOINN, SOM, SOMAK, SOMK, AutoCluster, FuzzyCMeans
from agrupa.cli import app
from agrupa.kernels import dask_blocks

ESTIMATORS = [
    AutoCluster(),
    SOM((6, 5), epochs=4),
    SOMK(first=SOM((6, 5), epochs=4)),
    SOMAK(4, first=SOM((6, 5), epochs=4)),
    FuzzyCMeans(5),
]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address=None, **options) as cluster, Client(cluster) as client:
        client.run(lambda: setattr(import_module("agrupa.kernels.blocks"), "BLOCK_BYTES", 50_000))
        yield client


@pytest.fixture
def received(client, monkeypatch):
    """The size of everything that the client is sent back."""
    sizes, gather = [], client.gather

    def measured(*arguments, **options):
        results = gather(*arguments, **options)
        sizes.append(len(pickle.dumps(results)))
        return results

    monkeypatch.setattr(client, "gather", measured)
    return sizes


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_an_estimator_finds_on_dask_what_it_finds_in_memory(estimator, blobs):
    X = blobs[0]
    spread = da.from_array(X, chunks=((9_000, 0, 21_030), (3, 1)))
    here, there = clone(estimator).fit(X), clone(estimator).fit(spread)
    lazy = {name: value for name, value in vars(there).items() if isinstance(value, da.Array)}
    assert {"labels_", "memberships_", "confidence_", "outlier_", "noise_"} & vars(here).keys() == lazy.keys()
    for name, value in zip(lazy, dask.compute(*lazy.values()), strict=True):
        np.testing.assert_allclose(value, getattr(here, name), atol=1e-9)
    for name in {"prototypes_", "cluster_centers_"} & vars(here).keys():
        np.testing.assert_allclose(getattr(there, name), getattr(here, name), atol=1e-9)
    np.testing.assert_array_equal(here.predict(spread).compute(), here.labels_)
    if hasattr(here, "memberships"):
        np.testing.assert_allclose(there.memberships(spread).compute(), here.memberships(X), atol=1e-9)
    if hasattr(here, "hits"):
        assert there.quantization_error(spread) == pytest.approx(here.quantization_error(X))


@pytest.mark.usefixtures("client")
def test_mistakes_are_named(blobs):
    X = da.from_array(blobs[0], chunks=10_000)
    for estimator in (SOINN(), SOM(algorithm="sequential"), SOMK(denoise=True)):
        with pytest.raises(ValueError, match="cannot be fitted to a Dask array"):
            estimator.fit(X)
    with pytest.raises(ValueError, match="NaN"):
        AutoCluster().fit(da.where(X < -21, np.nan, X))
    with pytest.raises(ValueError, match="expecting 4 features"):
        FuzzyCMeans(2).fit(blobs[0]).predict(X[:, :3])


@pytest.mark.usefixtures("small_sample")
def test_what_reaches_the_client_does_not_grow_with_the_rows(received, monkeypatch):
    monkeypatch.setattr("agrupa.auto.isolated._MOST_NEAR", 200)

    def traffic(n_rows):
        received.clear()
        X = da.random.default_rng(0).standard_normal((n_rows, 2), chunks=(n_rows // 2, 2))
        X = X + 10 * (da.arange(n_rows, chunks=n_rows // 2) % 2)[:, None]
        assert AutoCluster().fit(X).n_clusters_ == 2
        FuzzyCMeans(2, max_iter=2, tol=0).fit(X)
        assert agrupa.cluster(dd.from_dask_array(X, columns=["a", "b"])).sizes == [n_rows // 2] * 2
        return sum(received)

    few, many = traffic(30_000), traffic(150_000)
    assert few > 100_000
    assert many - few < 120_000  # under a byte for each further row, in three fits


@pytest.mark.usefixtures("client", "small_sample")
def test_a_data_frame_gives_lazy_results_that_line_up_with_it(customers):
    customers = customers.set_axis(customers.index + 100)
    frame = dd.from_pandas(customers, npartitions=3)
    here, there = agrupa.cluster(customers), agrupa.cluster(frame)
    assert (there.sizes, there.roles, there.notes) == (here.sizes, here.roles, here.notes)
    assert there.table.divisions == frame.divisions
    pd.testing.assert_frame_equal(there.table.compute(), here.table, check_dtype=False)
    np.testing.assert_array_equal(frame.assign(group=there.labels)["group"].compute(), here.labels)
    np.testing.assert_array_equal(here.model.label(frame)["cluster"].compute(), here.labels)
    for _ in range(2):  # the second run replaces the first one's folder of parts
        there.to_folder("out", report=False)
    there.to_file("out.csv")
    assert len(os.listdir("out/labelled.parquet")) == 3
    assert pd.read_parquet("out/labelled.parquet")["cluster"].tolist() == here.labels.tolist()
    assert pd.read_csv("out.csv")["cluster"].tolist() == here.labels.tolist()


@pytest.mark.usefixtures("client")
def test_an_estimator_takes_a_data_frame_and_can_be_pickled(blobs):
    frame = dd.from_pandas(pd.DataFrame(blobs[0]).add_prefix("x"), npartitions=2)
    fitted = pickle.loads(pickle.dumps(AutoCluster().fit(frame)))
    assert fitted.feature_names_in_.tolist() == ["x0", "x1", "x2", "x3"]
    np.testing.assert_array_equal(fitted.labels_.compute(), blobs[1])
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(frame[["x1", "x0", "x2", "x3"]])


def test_an_array_is_a_table_too_and_needs_no_client(blobs, monkeypatch):
    monkeypatch.setattr(dask_blocks, "has_client", lambda: False)
    X = da.from_array(blobs[0], chunks=10_000)
    with dask.config.set(scheduler="threads"):
        result = agrupa.cluster(X[X[:, 0] < 1e9])  # its length is not known
        np.testing.assert_array_equal(result.table["cluster"].compute(), blobs[1])


@pytest.mark.parametrize("name", ["in.csv", "in.parquet"])
def test_the_command_has_the_workers_read_and_write(client, customers, name):
    customers.assign(comments="two\nlines").to_csv("in.csv", index=False, sep=";", decimal=",")
    customers.to_parquet("in.parquet", row_group_size=1_000)
    labelled, remote = Path("in-agrupa", name.replace("in", "labelled")), ("--scheduler", client.scheduler.address)
    read = Path.read_bytes if name == "in.csv" else lambda path: pd.read_parquet(path).to_csv()
    local = json.loads(run("cluster", name, "--json", "--no-report").stdout)
    expected = read(labelled)
    assert json.loads(run("cluster", name, "--json", "--no-report", *remote).stdout)["sizes"] == local["sizes"]
    assert read(labelled) == expected
    assert run("predict", "in-agrupa", name, *remote).exit_code == 0
    assert read(labelled) == expected
    assert sorted(os.listdir("in-agrupa")) == [labelled.name, "model.agrupa"]


def test_a_bad_row_that_a_worker_meets_is_named(client, customers):
    Path("in.csv").write_text(customers.to_csv(index=False) + "1," * 20 + "1\n")
    done = run("cluster", "in.csv", "--scheduler", client.scheduler.address)
    assert done.exit_code == 2
    assert "Line 6002 has more cells" in done.stderr
    assert not Path("in-agrupa").exists()


def test_killing_a_worker_during_a_fit_changes_nothing(client, blobs, monkeypatch):
    frame = dd.from_pandas(pd.DataFrame(blobs[0]).add_prefix("x"), npartitions=4)
    options = {"n_clusters": 5, "method": "fcm"}
    calm, workers = agrupa.cluster(frame, **options), set(client.run(os.getpid).values())
    fatal, passes, fold = Path("fatal").absolute(), [], dask_blocks.DaskBlocks.fold
    fatal.touch()

    def die_once(block, _):
        try:
            fatal.unlink()
        except FileNotFoundError:
            return block
        os._exit(1)

    def sixth_is_fatal(blocks, *arguments):
        """By then the workers hold the prepared rows, and those of the dead one must be made again."""
        passes.append(blocks.read)
        return fold(blocks.map(die_once) if len(passes) == 6 else blocks, *arguments)

    monkeypatch.setattr(dask_blocks.DaskBlocks, "fold", sixth_is_fatal)
    shaken = agrupa.cluster(frame, **options)
    client.wait_for_workers(2)
    assert len(workers - set(client.run(os.getpid).values())) == 1
    np.testing.assert_allclose(shaken.model.grouping.prototypes.means, calm.model.grouping.prototypes.means, atol=1e-5)
    np.testing.assert_array_equal(shaken.labels.compute(), calm.labels.compute())
