"""The model file: a zip of NumPy arrays and a JSON header. Loading one runs no code."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from agrupa import __version__
from agrupa.assignment.grouping import Cells, Grouping, Prototypes
from agrupa.assignment.metric import Metric
from agrupa.io.cells import key_of
from agrupa.io.limits import MAX_MODEL_BYTES, check_limit
from agrupa.matrix.encoding import Encoding
from agrupa.preprocessing.feature import Feature
from agrupa.preprocessing.numbers import Scaler
from agrupa.preprocessing.preparer import TablePreparer
from agrupa.schema.column_format import ColumnFormat

FORMAT_VERSION = 2
_HEADER = "header.json"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError,
    MemoryError, OverflowError,
)  # fmt: skip


@dataclass(frozen=True, repr=False)
class Saved:
    """All that the file holds."""

    preparer: TablePreparer
    grouping: Grouping
    method: str
    verdict: str


def write_model(path: Path, model: Saved) -> None:
    header = {
        "format": "agrupa model",
        "format_version": FORMAT_VERSION,
        "agrupa_version": __version__,
        "method": model.method,
        "verdict": model.verdict,
        "fuzzifier": model.grouping.fuzzifier,
        "keep_totals": model.preparer.keep_totals_,
        "dtype": model.preparer.dtype_.name,
        "features": [*map(_saved_feature, model.preparer.features_)],
    }
    grouping = model.grouping
    arrays = {"scales": grouping.scales, "origin": grouping.metric.origin, "transform": grouping.metric.transform}
    for part, own in (
        ("encoding", grouping.metric.encoding),
        ("prototypes", grouping.prototypes),
        ("cells", grouping.cells),
    ):
        arrays |= {f"{part}/{name}": array for name, array in own._asdict().items()}
    arrays |= {} if grouping.donors is None else {"donors": grouping.donors}
    with zipfile.ZipFile(path, "w") as archive:
        # A bare ZipInfo has a fixed date, so that the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, indent=1), zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_model(path: Path) -> Saved:
    damaged = ValueError(f"{path.name} is not an agrupa model, or it is damaged.")
    check_limit(path.stat().st_size, MAX_MODEL_BYTES, f"The size in bytes of {path.name}, as a model,")
    content = io.BytesIO(path.read_bytes())
    try:
        archive = zipfile.ZipFile(content)
    except _DAMAGE:
        raise damaged from None
    check_limit(
        sum(part.file_size for part in archive.infolist()), MAX_MODEL_BYTES, "The model's unpacked size in bytes"
    )
    try:
        header = json.loads(archive.read(_HEADER))
        if header["format_version"] <= FORMAT_VERSION:
            return _model_of(header, archive)
    except _DAMAGE:
        raise damaged from None
    raise ValueError(
        f"{path.name} has format {header['format_version']}, and this agrupa reads up to format {FORMAT_VERSION}; "
        "upgrade agrupa to use it."
    )


def _model_of(header: dict[str, Any], archive: zipfile.ZipFile) -> Saved:
    def array(name: str) -> np.ndarray:
        # Read whole, so that the zip's checksum is verified.
        return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

    def part(folder: str, kind: Any) -> Any:
        return kind(*(array(f"{folder}/{name}") for name in kind._fields))

    features, fuzzifier = [*map(_feature_of, header["features"])], header["fuzzifier"] and float(header["fuzzifier"])
    donors = array("donors") if "donors.npy" in archive.namelist() else None
    if header["format_version"] == 1:
        grouping, dtype = _grouping_of_format_1(array, fuzzifier), array("donors").dtype
        features = [*map(_without_guards, features)]
    else:
        metric, dtype = (
            Metric(part("encoding", Encoding), array("origin"), array("transform")),
            np.dtype(header["dtype"]),
        )
        grouping = Grouping(
            metric, part("prototypes", Prototypes), part("cells", Cells), array("scales"), fuzzifier, donors
        )
    if dtype not in (np.float32, np.float64) or set(grouping.metric.encoding.sources) != set(range(len(features))):
        raise ValueError("The parts of the model do not fit together.")
    preparer = TablePreparer.restored(features, dtype, bool(header["keep_totals"]))
    return Saved(preparer, grouping, str(header["method"]), str(header["verdict"]))


def _without_guards(feature: Feature) -> Feature:
    """Format 1 took the apostrophe that guards a formula, as in '+A, for part of a category's value."""
    if feature.levels is None:
        return feature
    bare = {key_of(key[1:]): place for key, place in feature.levels.items() if re.match(r"'\s*[=+@-]", key)}
    return replace(feature, levels=bare | feature.levels)


def _grouping_of_format_1(array: Callable[[str], np.ndarray], fuzzifier: float | None) -> Grouping:
    """It had plain distances, donor rows for missing cells, and the groups' labels in an array of their own."""
    means, labels, numbering = array("grouping/prototypes"), array("grouping/prototype_labels"), array("numbering")
    cells = Cells(*(array(f"grouping/{name}") for name in ("cells", "cell_labels", "cell_reach", "cell_softness")))
    prototypes, width = Prototypes(means, labels, np.zeros(len(means))), means.shape[1]
    scales = np.full(width, np.sqrt(2 / np.median(cells.softness)))
    grouping = Grouping(Metric.plain(width), prototypes, cells, scales, fuzzifier, array("donors"))
    if numbering.dtype.kind != "i" or not np.array_equal(np.sort(numbering), np.arange(grouping.n_clusters)):
        raise ValueError("The groups' labels make no sense.")
    return grouping.renumbered(numbering)


def _saved_feature(feature: Feature) -> dict[str, Any]:
    plain = {name: getattr(feature, name) for name in ("name", "role", "weight", "levels")}
    return plain | {"reading": asdict(feature.form), "curve": asdict(feature.scaler)}


def _feature_of(saved: dict[str, Any]) -> Feature:
    form, scaler, levels = saved["reading"], saved["curve"], saved["levels"]
    form = ColumnFormat(**form | {"codes": (*map(float, form["codes"]),), "missing": (*map(str, form["missing"]),)})
    scaler = Scaler(**scaler | {"fences": tuple(scaler["fences"])})
    feature = Feature(str(saved["name"]), str(saved["role"]), form, float(saved["weight"]), scaler, levels)
    places = scaler.apply(np.zeros(1)) if levels is None else np.array([*levels.values()])
    if not (
        scaler.spread > 0
        and places.ndim == 1
        and np.isfinite(places * feature.weight).all()
        and form.kind in ("number", "date", "time", *(("text",) if levels else ()))
        and form.decimal in (None, ".", ",")
        and isinstance(form.unit, str | None)
        and form.order in (None, "dmy", "mdy")
    ):
        raise ValueError("A column's preparation makes no sense.")
    return feature
