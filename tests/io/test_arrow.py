import datetime
import decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import agrupa

X = np.random.default_rng(0).normal(size=60) + 20 * (np.arange(60) % 2)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([["a"], []], None),
        ([{"a": 1}, None], None),
        ([decimal.Decimal("1.50"), None], None),
        (["u", "v"], pa.string_view()),
        ([b"u", b"v"], pa.binary_view()),
        ([datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 1)], None),
        ([datetime.date(9999, 12, 31), datetime.date(2024, 1, 1)], None),
    ],
)
@pytest.mark.parametrize("spark", [False, True])
def test_any_type_passes_through_to_a_file_that_pandas_reads(values, kind, spark):
    table = pa.table({"x": X, "extra": pa.array(values * 30, kind)})
    parquet.write_table(table, "t.parquet", use_deprecated_int96_timestamps=spark)
    result = agrupa.cluster("t.parquet", 2, method="kmeans", ignore=["extra"])
    result.describe()
    result.to_file("out.parquet")
    assert parquet.read_table("out.parquet")["extra"].to_pylist() == values * 30
    assert pd.read_parquet("out.parquet")["x"].tolist() == X.tolist()


def test_a_record_batch_keeps_its_names():
    batch = pa.record_batch({"size": [1, 5], "kind": ["a", "b"]})
    assert agrupa.read_table(batch).to_dict("list") == batch.to_pydict()


def test_partition_keys_keep_their_nulls_and_zeros():
    for code in ("007", "120"):
        (folder := Path("all", "lost=__HIVE_DEFAULT_PARTITION__", "town=S%C3%A3o", f"code={code}")).mkdir(parents=True)
        pd.DataFrame({"x": X[:1]}).to_parquet(folder / "part.parquet")
    frame = agrupa.read_table("all")
    assert frame[["town", "code"]].to_numpy().tolist() == [["São", "007"], ["São", "120"]]
    assert frame["lost"].isna().all()


@pytest.mark.parametrize(
    ("log", "kind"),
    [("_delta_log/0.json", "Delta"), ("a/.hoodie/0.commit", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_a_folder_that_may_hold_deleted_rows_is_refused(log, kind):
    Path("all", log).parent.mkdir(parents=True)
    Path("all", log).touch()
    pd.DataFrame({"x": X}).to_parquet("all/part.parquet")
    with pytest.raises(ValueError, match=kind):
        agrupa.read_table("all")
