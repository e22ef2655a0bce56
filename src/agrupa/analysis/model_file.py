"""The model file: a zip of NumPy arrays and a JSON header. Loading one runs no code."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from agrupa import __version__
from agrupa.assignment.grouping import ARRAYS, Grouping
from agrupa.io.limits import MAX_MODEL_BYTES, check_limit
from agrupa.preprocessing.feature import Feature
from agrupa.preprocessing.numbers import Scaler
from agrupa.preprocessing.preparer import TablePreparer
from agrupa.schema.column_format import ColumnFormat

FORMAT_VERSION = 1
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
        "features": [*map(_saved_feature, model.preparer.features_)],
    }
    arrays = {"donors": model.preparer.donors_, "numbering": np.arange(model.grouping.n_clusters)}
    arrays |= {f"grouping/{name}": getattr(model.grouping, name) for name in ARRAYS}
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

    donors, numbering = array("donors"), array("numbering")
    preparer = TablePreparer.restored([*map(_feature_of, header["features"])], donors, bool(header["keep_totals"]))
    fuzzifier = None if header["fuzzifier"] is None else float(header["fuzzifier"])
    grouping = Grouping(**{name: array(f"grouping/{name}") for name in ARRAYS}, donors=donors, fuzzifier=fuzzifier)
    if not (
        donors.dtype in (np.float32, np.float64)
        and donors.shape[1:] == (len(preparer.features_),) == grouping.prototypes.shape[1:]
        and len(donors)
        and np.isfinite(donors).all()
        and numbering.dtype.kind == "i"
        and np.array_equal(np.sort(numbering), np.arange(grouping.n_clusters))
    ):
        raise ValueError("The parts of the model do not fit together.")
    return Saved(preparer, grouping.renumbered(numbering), str(header["method"]), str(header["verdict"]))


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
