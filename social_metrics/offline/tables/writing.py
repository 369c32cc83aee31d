"""Writing CSV files."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from social_metrics.core.files import atomic_path

# What a spreadsheet would take for a formula. A plain number is none. Apostrophes keep the escape reversible.
_FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)'*\s*[-=+@]")
_FLOATS = (float, np.floating)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write the whole file or nothing. NaN and None become empty cells, and truth values 1 and 0."""
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, columns))
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, _FLOATS):
        if value != value:
            return ""
        # Epoch times need all their digits. Adding zero turns -0 into 0.
        return f"{value + 0.0:.9g}" if -1e3 < value < 1e3 else repr(round(float(value), 9))
    if isinstance(value, str):
        text = value.replace("\r", "\n")
        return f"'{text}" if _FORMULA.match(text) else text
    if isinstance(value, (bool, np.bool_)):
        return str(int(value))
    return "" if value is None else str(value)


def unescaped(text: str) -> str:
    """A cell's text without the apostrophe that `write_table` puts before a would-be formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
