"""A published claim, and how its verdict follows from a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest

from agrupa.experiments.statistics import LEVEL, paired_test


class Case(IntEnum):
    """In this order ``min`` is "and", ``max`` is "or", and the sign is "not"."""

    FAILS = -1
    OPEN = 0
    HOLDS = 1


@dataclass(frozen=True)
class Claim:
    text: str
    rule: str  # what must be so for a case to hold
    cases: Mapping[str, Case]
    universal: bool = False  # every case counts, and not only the majority
    in_source: str = ""  # what the publication's own figures show

    @property
    def verdict(self) -> str:
        holds, fails, total = len(self.named(Case.HOLDS)), len(self.named(Case.FAILS)), len(self.cases)
        if fails > (0 if self.universal else total / 2):
            return "contradicted"
        return "confirmed" if holds > total / 2 and (holds == total or not self.universal) else "undecided"

    def named(self, case: Case) -> list[str]:
        return [name for name, found in self.cases.items() if found == case]

    @property
    def evidence(self) -> dict[str, list[str]]:
        return {case.name.lower(): names for case in reversed(Case) if (names := self.named(case))}


def lower(first: ArrayLike, second: ArrayLike) -> Case:
    """Whether the first is lower than the second, by a paired t-test over the runs."""
    test = paired_test(first, second)
    return Case(int(np.sign(-test.difference))) if test.p < LEVEL else Case.OPEN


def oftener(events: ArrayLike, share: float = 0.5) -> Case:
    """Whether the events happen in more than this share of the resamples, by a binomial test."""
    events = np.asarray(events, bool)
    if len(events) and binomtest(int(events.sum()), len(events), share).pvalue < LEVEL:
        return Case.HOLDS if events.mean() > share else Case.FAILS
    return Case.OPEN
