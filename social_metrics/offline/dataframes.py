"""Tables held by pandas, on their way to a file or the terminal."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from social_metrics.offline.tables import write_table


def write_frame(path: Path, table: pd.DataFrame) -> None:
    write_table(path, list(table.columns), table.itertuples(index=False))


def shown(value: float, digits: int = 2) -> str:
    """A number for the terminal; a dash if it is undefined."""
    return "-" if math.isnan(value) else f"{round(value, digits) + 0.0:.{digits}f}"


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> list[str]:
    """Indented lines of a table whose first `labels` columns are text, and whose others are numbers."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        "".join(f"  {cell:{'<' if i < labels else '>'}{widths[i]}}" for i, cell in enumerate(line)).rstrip()
        for line in lines
    ]
