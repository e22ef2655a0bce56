"""The claims of Souza, Ludermir & Almeida (2021), each as a test on the runs. The tests are ours."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import pandas as pd

from agrupa.experiments import published
from agrupa.experiments.claims import Case, Claim, lower

# A method that clusters prototypes, and its second stage run on the rows themselves.
ON_ROWS = {"SOMK": "K-means", "SOMAK": "Ant K-means", "ABSOMAK": "Ant K-means", "SOINAK": "Ant K-means"}

_SINGLE, _SOM_HYBRIDS, _AK_HYBRIDS = published.PAPER_METHODS[:4], ["SOMK", "SOMAK"], ["SOMAK", "ASCAK", "SOINAK"]
_BESIDE_KMEANS = [name for name in published.PAPER_METHODS if name != "K-means"]
_TWICE = (1.5, 3)
_Test = Callable[[pd.DataFrame], Case]  # of one set's values: a row per run, a column per method


def two_stage_claims(runs: Mapping[str, pd.DataFrame], classes: Mapping[str, int]) -> list[Claim]:
    """``runs`` holds the main, noise and size experiments, each indexed by (dataset, method, run)."""
    entropy, seconds, k = (by_set(runs["main"][measure]) for measure in ("entropy", "seconds", "k"))
    spread = {name: (values - values.mean()).abs() for name, values in entropy.items()}
    by_entropy, by_time = (entropy, published.ENTROPY), (seconds, published.TIME)
    return [
        _claim(
            "SOINAK has the lowest entropy of the hybrids.",
            "SOINAK's entropy is below that of SOMK, SOMAK and ASCAK.",
            _below(["SOINAK"], [*_SOM_HYBRIDS, "ASCAK"]),
            *by_entropy,
        ),
        _claim(
            "SOINAK also beats the single methods.",
            "SOINAK's entropy is below that of SOM, K-means, ASCA and SOINN, whatever their k.",
            _below(["SOINAK"], _SINGLE),
            *by_entropy,
        ),
        _claim("SOMAK beats SOMK.", "SOMAK's entropy is below SOMK's.", _below(["SOMAK"], ["SOMK"]), *by_entropy),
        _claim(
            "ASCAK beats SOMK and SOMAK.",
            "ASCAK's entropy is below both of theirs.",
            _below(["ASCAK"], _SOM_HYBRIDS),
            *by_entropy,
        ),
        _claim(
            "K-means has the highest entropy.",
            "Each of the other seven has a lower entropy.",
            _below(_BESIDE_KMEANS, ["K-means"]),
            *by_entropy,
        ),
        _claim(
            "The hybrids with ants vary more between runs than SOM, K-means and SOINN.",
            "A run's entropy lies further from the mean for SOMAK, ASCAK and SOINAK than for each of those three.",
            _below(["SOM", "K-means", "SOINN"], _AK_HYBRIDS),
            spread,
            published.ENTROPY_SD,
        ),
        _claim(
            "K-means is the fastest.",
            "K-means takes less time than each of the other seven.",
            _below(["K-means"], _BESIDE_KMEANS),
            *by_time,
        ),
        _claim("SOMAK is faster than SOMK.", "SOMAK takes less time.", _below(["SOMAK"], ["SOMK"]), *by_time),
        _claim(
            "SOINAK takes about twice the time of the SOM hybrids.",
            "SOINAK takes {} to {} times as long as SOMK, and as SOMAK.".format(*_TWICE),
            _about_twice,
            *by_time,
        ),
        _costs_less(by_set(runs["size"]["seconds"])),
        _resists_noise(by_set(runs["noise"]["entropy"])),
        Claim(
            "SOINAK finds the number of groups by itself.",
            "It runs without k or start centres by design. Here, the k that it finds is within 0.5 of the classes.",
            {name: lower((found["SOINAK (k found)"] - classes[name]).abs(), 0.5) for name, found in k.items()},
        ),
    ]


def by_set(values: pd.Series) -> dict[str, pd.DataFrame]:
    return {name: own.droplevel("dataset").unstack("method") for name, own in values.groupby("dataset", sort=False)}


def _claim(text: str, rule: str, test: _Test, ours: Mapping[str, pd.DataFrame], theirs: pd.DataFrame) -> Claim:
    # Two equal runs have no variance, so on the published table the same test just compares the figures.
    agreeing = sum(test(theirs.loc[[name, name]]) == Case.HOLDS for name in theirs.index)
    cases = {name: test(values) for name, values in ours.items()}
    return Claim(text, rule, cases, in_source=f"{agreeing} of {len(theirs)} sets")


def _below(these: Sequence[str], those: Sequence[str]) -> _Test:
    return lambda values: min(lower(values[one], values[other]) for one, other in product(these, those))


def _about_twice(seconds: pd.DataFrame) -> Case:
    ratios = [seconds["SOINAK"] / seconds[name] for name in _SOM_HYBRIDS]
    return min(min(lower(_TWICE[0], ratio), lower(ratio, _TWICE[1])) for ratio in ratios)


def _costs_less(seconds: Mapping[str, pd.DataFrame]) -> Claim:
    name, largest = list(seconds.items())[-1]
    return Claim(
        "Clustering prototypes costs less than clustering rows.",
        f"On {name}, a hybrid takes less time than its second stage takes on the rows.",
        {hybrid: lower(largest[hybrid], largest[plain]) for hybrid, plain in ON_ROWS.items()},
    )


def _resists_noise(entropy: Mapping[str, pd.DataFrame]) -> Claim:
    rises = {name: entropy[noisy] - entropy[name] for name in entropy if (noisy := f"{name} with noise") in entropy}
    return Claim(
        "Clustering prototypes resists noise.",
        "Uniform noise raises a hybrid's entropy less than that of its second stage on the rows.",
        {
            f"{hybrid} on {name}": lower(rise[hybrid], rise[plain])
            for (hybrid, plain), (name, rise) in product(ON_ROWS.items(), rises.items())
        },
    )
