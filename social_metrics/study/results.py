"""A results folder as one table, joined to the rows of a ratings file. Whatever is left out is named."""

import difflib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from social_metrics.core.errors import SocialMetricsError
from social_metrics.io.tables import Table, read_table
from social_metrics.scoring.results_format import ENCOUNTERS, TRIALS, refuse_newer
from social_metrics.study.ratings import MAX_ROWS, Ratings, trial_key
from social_metrics.study.resampling import numbered

_MAX_SUGGESTIONS = 20


class LeftOut(NamedTuple):
    """A row of a user's table, or a scored trial, that the statistics do not use."""

    trial: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        return f"{f'line {self.line}, ' if self.line else ''}trial '{self.trial}': {self.reason}"


def read_results(
    folder: Path, of_trial: Sequence[str], of_encounter: Sequence[str], include_partial: bool
) -> pd.DataFrame:
    """A row a trial: `trial`, `unusable` (why, or empty), and columns of it and of its participant's encounter."""
    refuse_newer(folder)
    if not (folder / TRIALS).is_file():
        raise SocialMetricsError(f"{folder}: holds no {TRIALS}; give a folder that `social-metrics score` wrote")
    trials = read_table(folder / TRIALS, ("trial", "status"))
    if not 0 < len(trials) <= MAX_ROWS:
        raise SocialMetricsError(f"{trials.path}: has {len(trials)} trials, but must have from 1 to {MAX_ROWS}")
    usable = ("ok", "partial") if include_partial else ("ok",)
    reasons = trials.text("reasons") if "reasons" in trials else [""] * len(trials)
    unusable = [
        "" if status in usable else f"its status is {status}" + (f" ({reason})" if reason else "")
        for status, reason in zip(trials.text("status"), reasons, strict=True)
    ]
    table = _numbers(trials, of_trial).assign(unusable=unusable)
    if len(twice := table["trial"][table["trial"].duplicated()]):
        raise SocialMetricsError(f"{trials.path}: has the trial '{twice.iloc[0]}' twice; score the trials again")
    encounters = read_table(folder / ENCOUNTERS, ("trial", "is_participant"))
    theirs = _numbers(encounters, of_encounter)[encounters.numbers("is_participant") == 1].drop_duplicates("trial")
    return table.merge(theirs, how="left", on="trial").sort_values("trial", ignore_index=True)


def _numbers(table: Table, columns: Sequence[str]) -> pd.DataFrame:
    values = {name: table.numbers(name) if name in table else np.full(len(table), np.nan) for name in columns}
    return pd.DataFrame({"trial": pd.Series(table.text("trial"), dtype=object), **values})


def join(results: pd.DataFrame, rows: Ratings, problems: Sequence[str]) -> tuple[pd.DataFrame, list[LeftOut]]:
    """The usable trials with their rows, in order of name. `problems` says for each row why it is of no use."""
    by_key = defaultdict(list)
    for name in results["trial"]:
        by_key[trial_key(name)].append(name)
    left_out: list[LeftOut] = []
    named, claims = set(), defaultdict(list)
    for row, problem in zip(rows.table.itertuples(index=False), problems, strict=True):
        alike = by_key.get(trial_key(row.trial), [])
        matches = [row.trial] if row.trial in alike else alike
        named.update(matches)
        if len(matches) != 1:
            problem = _why_unmatched(row.trial, matches, results["trial"] if len(left_out) < _MAX_SUGGESTIONS else ())
        if problem:
            left_out.append(LeftOut(row.trial, row.line, problem))
        else:
            claims[matches[0]].append(row)
    if not named:
        raise SocialMetricsError(
            f"{rows.path}: none of its trials was scored; it names them like '{rows.table['trial'][0]}', "
            f"the results like '{results['trial'].iloc[0]}'; put each recording's name in the column trial"
        )
    kept = []
    for name, unusable in zip(results["trial"], results["unusable"], strict=True):
        if name not in named:
            left_out.append(LeftOut(name, None, f"it has no row in {rows.path.name}"))
        reasons = [unusable] * len(claims[name]) if unusable else _repeats(claims[name])
        left_out += [LeftOut(row.trial, row.line, why) for row, why in zip(claims[name], reasons, strict=True) if why]
        kept += [row._replace(trial=name) for row, why in zip(claims[name], reasons, strict=True) if not why]
    joined = (
        pd.DataFrame(kept, columns=rows.table.columns).drop(columns=["off_scale", "problem"]).merge(results, on="trial")
    )
    return joined.drop(columns="unusable"), sorted(left_out, key=lambda entry: (not entry.line, entry.line))


def _why_unmatched(name: str, matches: list[str], known: Sequence[str]) -> str:
    if matches:
        return f"it could be '{matches[0]}' or '{matches[1]}'; spell it exactly"
    if not name:
        return "the trial's name is empty"
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return "no such trial was scored" + (f"; the nearest name is '{nearest[0]}'" if nearest else "")


def _repeats(rows: list[Any]) -> list[str]:
    """Why each row of one trial is not used. Rows that agree count once; of rows that disagree, none counts."""
    if len({str((row.participant, row.condition, row.order, row.rating)) for row in rows}) > 1:
        lines = ", ".join(str(row.line) for row in rows[:_MAX_SUGGESTIONS])
        return [f"lines {lines} disagree about this trial; keep one"] * len(rows)
    return [f"it repeats line {rows[0].line}" if index else "" for index in range(len(rows))]


def with_units(trials: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Adds `unit`, the number of what is resampled: the participant or, where none is named, the trial. With a note."""
    nameless = (trials["participant"] == "").to_numpy()
    units = np.where(nameless, len(trials) + np.arange(len(trials)), numbered(trials["participant"].tolist()))
    note = (
        f"{nameless.sum()} of {len(trials)} trials name no participant and count as independent; "
        "if people did several trials, intervals are too narrow and p values too small: add a participant column"
    )
    return trials.assign(unit=numbered(units)), [note] if nameless.any() else []
