"""How often each rule of select_k finds the true number of groups, on generated data with 2 to 9 compact groups.

The blend was chosen on seeds from 1000 up, so measure on others.
"""

import argparse

import numpy as np
import pandas as pd
from problems import problem
from sklearn.datasets import make_blobs

from agrupa import select_k

FAMILIES = ("round", "blobs", "wide_blobs", "flat_blobs", "noisy_blobs", "bent", "irrelevant", "measured", "ratings")


def generate(family: str, seed: int) -> tuple[np.ndarray, int]:
    if family == "round":
        X, labels = make_blobs(600, (2, 4, 16)[seed % 3], centers=2 + seed % 8, random_state=seed)
    else:
        X, labels = problem(family, seed)
    return X, labels.max() + 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40, help="problems per family")
    parser.add_argument("--resamples", type=int, default=10)
    args = parser.parse_args()

    hits, stabilities = {}, {}
    for family in FAMILIES:
        for seed in range(args.seeds):
            X, true_k = generate(family, seed)
            if true_k <= 9:
                found = select_k(X, n_resamples=args.resamples)
                hits[family, seed] = pd.Series(found.favourites | {"best_k": found.best_k}).eq(true_k)
                stabilities[family, seed] = found.picks[found.rule].eq(found.rule_k).mean()

    table = pd.DataFrame(hits).T.astype(float).fillna(0)
    shares = table.groupby(level=0, sort=False).mean().T.assign(all=table.mean())
    print(f"Share of {len(table)} problems on which the most frequent pick is the true k")
    print("(best_k is the blend's pick, or 1 where AutoCluster finds no groups)")
    print(shares.sort_values("all", ascending=False).round(2).to_string())
    unanimous = pd.Series(stabilities).eq(1).rename("all resamples agree")
    print(table["blend"].groupby(unanimous).agg(["mean", "size"]).round(2).to_string())


if __name__ == "__main__":
    main()
