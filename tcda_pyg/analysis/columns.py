"""An export's other columns, as values to split the findings by."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from tcda_pyg.analysis.posts import printable

BLANK = "(blank)"
MOST_VALUES = 12
_BANDS = 5
# Larger numbers are ids or times, and no amounts.
_LARGEST_AMOUNT = 1e9


def as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else printable(str(value)).strip()


def categories(values: Sequence[Any]) -> pd.Categorical:
    """Put numbers in order, in bands if they are many, and other values by how common they are."""
    texts = pd.Series([as_text(value) or None for value in values], dtype=object)
    numbers = pd.to_numeric(texts, errors="coerce")
    if numbers.abs().lt(_LARGEST_AMOUNT).sum() == texts.count() > 0:
        many = numbers.nunique() > MOST_VALUES
        bands = numbers.rank(method="min", pct=True).mul(_BANDS).floordiv(1) if many else numbers
        ends = numbers.groupby(bands.clip(upper=_BANDS - 1) if many else bands)
        limits = ends.agg(["min", "max"])
        order = [
            as_text(low) if low == high else f"{as_text(low)} to {as_text(high)}"
            for low, high in limits.to_numpy().tolist()
        ]
        texts = ends.ngroup().map(dict(enumerate(order)))
    else:
        order = texts.value_counts().index.tolist()
    return pd.Categorical(texts.astype(object).fillna(BLANK), list(dict.fromkeys([*order, BLANK])))
