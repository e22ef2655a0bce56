"""The words for a verdict and its evidence, and how shares and long names are written."""

import math
from collections import Counter

from agrupa.report.findings import BestCut, Stability

_FIRM, _FAIR = 0.9, 0.75
_TOUCHING, _NEAR = 4, 6  # pooled standard deviations


def percent(share: float) -> str:
    """Rounding never turns nearly all into all, or a few into none."""
    if math.isnan(share):
        return "-"
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def fine_percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def elided(text: str, most: int = 60) -> str:
    """Cut in the middle, since long names often differ only at the end."""
    return text if len(text) <= most else f"{text[: most // 2 - 1]}...{text[2 - most // 2 :]}"


def headline(verdict: str, n_clusters: int) -> str:
    if n_clusters == 1:
        return "No groups" if verdict == "none" else "One group"
    return f"{n_clusters} parts, but no natural groups" if verdict == "none" else f"{n_clusters} {verdict} groups"


def meaning(verdict: str, n_clusters: int) -> str:
    """What the verdict allows a reader to do."""
    if n_clusters == 1 and verdict != "none":
        return f"One group was asked for or found by this method, but the rows show signs of {verdict} groups."
    if verdict == "distinct":
        return "Few rows lie between the groups, so the borders come from the data."
    if verdict == "overlapping":
        return (
            "The rows gather more than chance would have them, but the groups shade into each other. "
            "Use them as segments; a row near a border could go either way."
        )
    if n_clusters == 1:
        return "Nothing tells these rows from a single group."
    return "Nothing tells these rows from a single group, so the borders are a convenience and others would do as well."


def stability_words(stability: Stability, verdict: str, n_clusters: int) -> tuple[str, str]:
    """A grade, and the sentences behind it."""
    runs = len(stability.counts)
    if not runs:
        return "Not tested", "The table has too few rows to repeat the search on a part of it."
    same_k = stability.counts.count(n_clusters)
    text = f"The search was repeated {runs} times, each on {stability.n_rows:,} rows drawn at random"
    if stability.k_fixed:
        text += f", with the number of groups held at {n_clusters}."
    else:
        found = [f"{_groups(k)} {_times(times, runs)}" for k, times in Counter(stability.counts).most_common()]
        text += f". It found {' and '.join(filter(None, [', '.join(found[:-1]), found[-1]]))}."
    same_verdict = stability.verdicts.count(verdict)
    if same_verdict < runs:
        text += f" The verdict changed {_times(runs - same_verdict, runs)}."
    if n_clusters > 1:
        text += f" On average {percent(stability.agreement)} of the rows stayed in their group."
    score = stability.agreement if n_clusters > 1 else min(same_k, same_verdict) / runs
    firm = score >= _FIRM and min(same_k, same_verdict) >= _FAIR * runs
    grade = "Stable" if firm else "Fairly stable" if score >= _FAIR else "Unstable"
    if grade == "Unstable":
        text += " Take this answer as one of several that the data allows."
    elif 2 * same_k < runs:
        text += " Most rows keep their company, but the number of groups is in doubt."
    elif verdict == "none" and n_clusters > 1:
        text += " A cut can repeat well and still pass through the middle of one group."
    return grade, text


def cut_words(cut: BestCut) -> str:
    grade, shares = stability_words(cut.stability, "none", cut.n_clusters)[0], ", ".join(map(percent, cut.shares))
    kept = f": {percent(cut.stability.agreement)} of the rows keep their segment in repeats" * bool(
        cut.stability.counts
    )
    return (
        f"If you need segments, the best cut has {cut.n_clusters} ({shares}). {grade}{kept}. "
        "It is only a cut through one group; the data has no borders there."
    )


def closeness(separation: float) -> str:
    return "touching" if separation <= _TOUCHING else "near" if separation <= _NEAR else "well apart"


def _times(count: int, runs: int) -> str:
    return "every time" if count == runs else {1: "once", 2: "twice"}.get(count, f"{count} times")


def _groups(count: int) -> str:
    return "a single group" if count == 1 else f"{count} groups"
