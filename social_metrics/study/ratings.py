"""The tables that a researcher keeps beside the trials: ratings, and conditions."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from social_metrics.core.errors import SocialMetricsError
from social_metrics.io.tables import Table, read_table

LOWEST, HIGHEST = 1, 5
COMFORTABLE_FROM = 4.0  # Eq. 1 of Jafari et al.
MAX_ROWS = 5000

_SYNONYMS = {
    "trial": "trial_id trial_name trialid bag bag_name rosbag file file_name filename recording run run_id",
    "rating": "ratings comfort comfort_rating comfort_level reported_comfort score likert response answer",
    "participant": "participant_id participantid subject subject_id volunteer person pid",
    "condition": "planner group treatment",
    "order": "trial_order trial_number trial_no repetition repeat sequence",
}
_ALIASES = {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in synonyms.split()}
_EXTENSION = re.compile(r"\.(bag|mcap|db3|csv|tsv|txt)(\.zstd)?$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Ratings:
    """A row for each row of the file: line, trial, participant, condition, order, rating, off_scale and problem.

    Absent text is empty and an absent number NaN. `problem` says why a row has no rating.
    """

    path: Path
    table: pd.DataFrame


def read_ratings(path: str | Path) -> Ratings:
    """A CSV file with `trial` and `rating`, and perhaps `participant`, `condition` and `order`."""
    return _rows(read_table(path, ("trial", "rating"), _ALIASES), "condition")


def read_conditions(path: str | Path, column: str | None) -> Ratings:
    """The same, with the condition in `column` and no need of ratings. Without a column, it must name participants."""
    name = re.sub(r"[\s-]+", "_", (column or "").strip().lower())
    aliases = {synonym: ours for synonym, ours in _ALIASES.items() if synonym != name}
    return _rows(read_table(path, ("trial", name or "participant"), aliases), name)


def _rows(table: Table, condition: str) -> Ratings:
    if len(table) > MAX_ROWS:
        raise SocialMetricsError(f"{table.path}: has more than the limit of {MAX_ROWS} rows; is it the right file?")
    if not len(table):
        raise SocialMetricsError(f"{table.path}: has no rows below its header; add a row for each trial")
    order, rating = (
        table.numbers(name) if name in table else np.full(len(table), np.nan) for name in ("order", "rating")
    )
    on_scale = (rating >= LOWEST) & (rating <= HIGHEST)
    problems = [
        "" if usable else "the rating is empty" if np.isnan(value) else f"the rating {value:g} is not from 1 to 5"
        for value, usable in zip(rating, on_scale, strict=True)
    ]
    columns = {
        "line": table.lines,
        "trial": table.text("trial"),
        "participant": _labels(table, "participant"),
        "condition": _labels(table, condition),
        "order": np.where(np.isfinite(order), order, np.nan),
        "rating": np.where(on_scale, rating, np.nan),
        "off_scale": ~on_scale & ~np.isnan(rating),
        "problem": problems,
    }
    return Ratings(table.path, pd.DataFrame(columns))


def _labels(table: Table, column: str) -> list[str]:
    """`P01` and `p01` are one person: every spelling becomes the commonest one."""
    typed = table.text(column) if column in table else [""] * len(table)
    spelling: dict[str, str] = {}
    for label, _ in Counter(sorted(typed)).most_common():
        spelling.setdefault(_plain(label), label)
    return [spelling[_plain(label)] for label in typed]


def _plain(label: str) -> str:
    """Without case, extra spaces, a full stop, or the zeros that a spreadsheet takes from a number or adds to it."""
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
    return match[1] if (match := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)) else text


def trial_key(name: str) -> str:
    """What a trial's name has in common with the ways to type it: as a path, with an extension, in another case."""
    return _plain(_EXTENSION.sub("", re.split(r"[/\\]", name.rstrip("/\\"))[-1]))
