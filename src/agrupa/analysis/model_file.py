"""The model file: a zip of NumPy arrays and a JSON header. Loading one runs no code."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from agrupa import __version__
from agrupa.auto.grouping import Grouping
from agrupa.tables.curves import Curve
from agrupa.tables.limits import MAX_MODEL_BYTES, check_limit
from agrupa.tables.preparation import Feature, Preparation
from agrupa.tables.reading import Reading

FORMAT_VERSION = 1
_HEADER = "header.json"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError,
    MemoryError, OverflowError,
)  # fmt: skip


@dataclass(frozen=True, repr=False)
class Saved:
    """All that the file holds."""

    preparation: Preparation
    grouping: Grouping
    numbering: np.ndarray  # the label of each of the grouping's groups
    method: str
    verdict: str
    fuzzifier: float | None


def write_model(path: Path, model: Saved) -> None:
    header = {
        "format": "agrupa model",
        "format_version": FORMAT_VERSION,
        "agrupa_version": __version__,
        "method": model.method,
        "verdict": model.verdict,
        "fuzzifier": model.fuzzifier,
        "keep_totals": model.preparation.keep_totals,
        "features": [asdict(feature) for feature in model.preparation.features],
    }
    arrays = {"donors": model.preparation.donors, "numbering": model.numbering}
    arrays |= {f"grouping/{field.name}": getattr(model.grouping, field.name) for field in fields(Grouping)}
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

    grouping = Grouping(**{field.name: array(f"grouping/{field.name}") for field in fields(Grouping)})
    donors, numbering = array("donors"), array("numbering")
    preparation = Preparation([*map(_feature_of, header["features"])], donors, bool(header["keep_totals"]))
    fuzzifier = None if header["fuzzifier"] is None else float(header["fuzzifier"])
    if not (
        donors.dtype in (np.float32, np.float64)
        and donors.shape[1:] == (len(preparation.features),) == grouping.prototypes.shape[1:]
        and len(donors)
        and np.isfinite(donors).all()
        and numbering.dtype.kind == "i"
        and np.array_equal(np.sort(numbering), np.arange(grouping.n_clusters))
        and (fuzzifier is None or fuzzifier > 1)
    ):
        raise ValueError("The parts of the model do not fit together.")
    return Saved(preparation, grouping, numbering, str(header["method"]), str(header["verdict"]), fuzzifier)


def _feature_of(saved: dict[str, Any]) -> Feature:
    reading, curve, levels = saved["reading"], saved["curve"], saved["levels"]
    reading = Reading(
        **reading | {"codes": (*map(float, reading["codes"]),), "missing": (*map(str, reading["missing"]),)}
    )
    curve = Curve(**curve | {"fences": tuple(curve["fences"])})
    feature = Feature(str(saved["name"]), str(saved["role"]), reading, float(saved["weight"]), curve, levels)
    places = curve.apply(np.zeros(1)) if levels is None else np.array([*levels.values()])
    if not (
        curve.spread > 0
        and places.ndim == 1
        and np.isfinite(places * feature.weight).all()
        and reading.kind in ("number", "date", "time", *(("text",) if levels else ()))
        and reading.decimal in (None, ".", ",")
        and isinstance(reading.unit, str | None)
        and reading.order in (None, "dmy", "mdy")
    ):
        raise ValueError("A column's recipe makes no sense.")
    return feature
