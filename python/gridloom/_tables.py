"""Reads gridloom's CSV into NumPy columns."""
from __future__ import annotations

import contextlib
import csv
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = dict[str, NDArray[Any]]


def _column(texts: Sequence[str]) -> NDArray[Any]:
    """Whole numbers if all are, else floats with NaN for an empty cell, else texts."""
    for dtype in (np.int64, np.uint64):
        with contextlib.suppress(ValueError, OverflowError):
            wholes = list(map(int, texts))
            if dtype is np.int64 or min(wholes) >= 0:
                return np.array(wholes, dtype)
    with contextlib.suppress(ValueError):
        return np.array([float(text or "nan") for text in texts])
    return np.array(texts, object)


def table_of(data: bytes) -> Table:
    names, *rows = csv.reader(io.StringIO(data.decode(errors="replace"), newline=""))
    return {name: _column([row[index] for row in rows]) for index, name in enumerate(names)}
