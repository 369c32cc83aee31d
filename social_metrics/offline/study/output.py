"""Writing an analysis into a folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from social_metrics.core.files import atomic_path
from social_metrics.offline.dataframes import write_frame
from social_metrics.offline.figures import save_for_print
from social_metrics.offline.tables import refuse_overwriting


def write_output(
    folder: Path,
    tables: Mapping[str, pd.DataFrame],
    figures: Mapping[str, Figure],
    summary: str,
    inputs: Sequence[Path],
) -> None:
    """Tables as CSV, figures as SVG and PDF, and summary.txt. Nothing is written if any would replace an input."""
    for name in (*(f"{name}.csv" for name in tables), "summary.txt"):
        refuse_overwriting(folder / name, *inputs)
    for name, table in tables.items():
        write_frame(folder / f"{name}.csv", table)
    for name, figure in figures.items():
        save_for_print(figure, folder, name)
    with atomic_path(folder / "summary.txt") as scratch:
        scratch.write_text(summary + "\n", encoding="utf-8")
