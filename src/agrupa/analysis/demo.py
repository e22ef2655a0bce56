"""A synthetic table of customers, for ``agrupa demo`` and the examples."""

import numpy as np
import pandas as pd

# Share of the customers; typical age, income, orders a year and basket; odds of each channel; odds of the newsletter.
_KINDS = (
    (0.40, 41, 58_000, 26, 85, (0.15, 0.75, 0.10), 0.6),
    (0.27, 24, 24_000, 12, 22, (0.80, 0.15, 0.05), 0.3),
    (0.21, 68, 33_000, 5, 45, (0.05, 0.15, 0.80), 0.2),
    (0.12, 52, 135_000, 7, 310, (0.20, 0.40, 0.40), 0.7),
)


def demo_table(n_rows: int = 1200, random_state: int = 0) -> pd.DataFrame:
    """Four kinds of made-up customers, with an identifier, a date, categories, skewed amounts and gaps."""
    rng = np.random.default_rng(random_state)
    shares, ages, incomes, orders, baskets, channels, newsletters = map(np.array, zip(*_KINDS, strict=True))
    kind = rng.choice(len(_KINDS), n_rows, p=shares)
    channel = (rng.random((n_rows, 1)) > channels.cumsum(axis=1)[kind, :-1]).sum(axis=1)
    income = (incomes[kind] * rng.lognormal(0, 0.2, n_rows)).round(-2)
    columns = {
        "customer_id": pd.Series(np.arange(1, n_rows + 1)).astype("str").str.zfill(5),
        "joined": np.datetime64("2019-01-01") + rng.integers(0, 2000, n_rows),
        "age": np.maximum(rng.normal(ages[kind], 4.5), 18).astype(int),
        "income": pd.Series(income).mask(rng.random(n_rows) < 0.03).astype("Int64"),
        "orders_per_year": 1 + rng.poisson(orders[kind] - 1),
        "average_basket": (baskets[kind] * rng.lognormal(0, 0.25, n_rows)).round(2),
        "channel": np.array(["app", "web", "shop"])[channel],
        "region": rng.choice(["north", "south", "east", "west"], n_rows),
        "newsletter": np.where(rng.random(n_rows) < newsletters[kind], "yes", "no"),
    }
    return pd.DataFrame(columns)
