"""Scale a column of numbers, so that its unit, its skew and its wild values do not decide the groups."""

from dataclasses import dataclass

import numpy as np

from agrupa.validity.scaling import fit_scaling

_TAIL = 0.05
_LEEWAY = 3.0  # how far past a fence, in spreads, the wildest value gets


@dataclass(frozen=True)
class Scaler:
    """A logarithm above ``origin`` if there is a ``knee``; then standardising; then a squeeze beyond the fences."""

    centre: float = 0.0
    spread: float = 1.0
    origin: float = 0.0
    knee: float | None = None
    fences: tuple[float, ...] = ()

    def apply(self, values: np.ndarray) -> np.ndarray:
        scaled = np.subtract(values, self.origin, dtype=np.float64)
        if self.knee is not None:
            scaled /= self.knee
            np.log1p(scaled, out=scaled, where=scaled > 0)
        scaled -= self.centre
        scaled /= self.spread
        if self.fences:
            wild = np.flatnonzero((scaled < self.fences[0]) | (scaled > self.fences[1]))
            inside = np.clip(scaled[wild], self.fences[0], self.fences[1])
            scaled[wild] = inside + _LEEWAY * np.arctan((scaled[wild] - inside) / _LEEWAY) * 2 / np.pi
        return scaled


def fit_scaler(values: np.ndarray, scale: str, n_sampled: int, may_log: bool = True) -> Scaler:
    """The first ``n_sampled`` values are a uniform sample, on which the automatic scaling is fitted."""
    if scale == "none":
        return Scaler()
    if scale != "auto":
        scaling = fit_scaling(values, scale)
        return Scaler(float(scaling.centre), float(scaling.spread) or 1.0)
    sample = _present(values[:n_sampled])
    if not len(sample) or sample[0] == sample[-1]:
        sample = _present(values)
    low, high = _bulk(sample)
    knee = _knee(sample, low, high) if may_log else None
    # Dividing by the bulk's width first keeps squares in range whatever the unit.
    unit = 1.0 if knee else (high - low) or 1.0
    scaled = Scaler(spread=unit, origin=low, knee=knee).apply(sample)
    first, last = _bulk(scaled)
    fences = np.array([2 * first - last, 2 * last - first])
    tame = np.clip(scaled, *fences)
    centre, spread = tame.mean(), max(tame.std(), _step(tame)) or 1.0
    return Scaler(float(centre * unit), float(spread * unit), low, knee, tuple(((fences - centre) / spread).tolist()))


def _present(values: np.ndarray) -> np.ndarray:
    return np.sort(values[~np.isnan(values)]).astype(np.float64, copy=False)


def _at(ordered: np.ndarray, share: float) -> float:
    """A quantile that rounds towards the middle, so that in a small table one wild value is still in the tail."""
    position = share * (len(ordered) - 1)
    inward = np.ceil(position) if share < 0.5 else np.floor(position)
    return float(ordered[int(inward if len(ordered) >= 10 else np.round(position))])


def _off_mode(ordered: np.ndarray) -> np.ndarray:
    """The other values, if one value fills half of the column or more; else none."""
    others = ordered[ordered != _at(ordered, 0.5)]
    return others if 2 * len(others) <= len(ordered) else others[:0]


def _bulk(ordered: np.ndarray) -> tuple[float, float]:
    low, high = _at(ordered, _TAIL), _at(ordered, 1 - _TAIL)
    if len(others := _off_mode(ordered)):
        low, high = min(low, _at(others, 0.25)), max(high, _at(others, 0.75))
    return low, high


def _step(ordered: np.ndarray) -> float:
    """The usual jump in a column of few values, or of mostly one. As one spread, it cannot outweigh the rest."""
    if len(others := _off_mode(ordered)):
        return float(np.median(np.abs(others - _at(ordered, 0.5))))
    distinct = np.unique(ordered)
    return float(np.diff(distinct).min()) if 1 < len(distinct) <= len(ordered) / 2 else 0.0


def _knee(ordered: np.ndarray, low: float, high: float) -> float | None:
    """The k for which log(1 + (x - low) / k) makes the bulk symmetric; None unless the column has a long right tail."""
    middle, distinct = _at(ordered, 0.5), np.unique(ordered)
    below, above = middle - low, high - middle
    if len(ordered) < 20 or len(distinct) < 8 or above <= 2.01 * below:
        return None
    # A second mode also pulls a column to the right, and a logarithm would push it into the first.
    widths = np.diff([_at(ordered, share) for share in np.linspace(0.45, 0.95, 6)]) + np.diff(distinct).min()
    bimodal = (np.maximum.accumulate(widths) > 2.51 * widths).any()
    if len(distinct) >= 100:  # enough to show a small mode, whose valley falls inside one of those bands
        counts = np.diff(ordered.searchsorted(np.linspace(middle, high, 7)))
        floors = np.minimum.accumulate(counts)
        bimodal |= ((counts > 1.8 * floors) & (counts - floors > 2.5 * np.sqrt(counts + floors))).any()
    spans_magnitudes = ordered[0] >= 0 and high > 30 * low
    if bimodal and not spans_magnitudes:
        return None
    return max(below * below / (above - below), (high - low) / 100)
