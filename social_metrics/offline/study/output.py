"""Writing an analysis into a folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from social_metrics.core.figures import save_for_print
from social_metrics.core.files import as_text, write_text
from social_metrics.offline.outputs import check_output_file
from social_metrics.offline.tables.writing import write_frame


def write_output(
    folder: Path,
    tables: Mapping[str, pd.DataFrame],
    figures: Mapping[str, Figure],
    summary: str,
    inputs: Sequence[Path],
) -> None:
    """Tables as CSV, figures as SVG and PDF, and summary.txt. Nothing is written if any would replace an input."""
    for name in (*(f"{name}.csv" for name in tables), "summary.txt"):
        check_output_file(folder / name, *inputs)
    for name, table in tables.items():
        write_frame(folder / f"{name}.csv", table)
    for name, figure in figures.items():
        save_for_print(figure, folder, name)
    write_text(folder / "summary.txt", as_text(summary) + "\n")
