"""Conditions or planners side by side."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.columns import Use
from social_metrics.core.errors import SocialMetricsError, suggestion
from social_metrics.core.figures import font_notes
from social_metrics.core.files import as_text, read_yaml
from social_metrics.core.settings import flatten
from social_metrics.io.outputs import check_output_folder
from social_metrics.io.tables import read_table
from social_metrics.scoring.results_format import (
    ENCOUNTER_COLUMNS,
    OF_THE_PARTICIPANT,
    SETTINGS,
    TRIAL_COLUMNS,
    TRIALS,
    used_in,
)
from social_metrics.study.effects import contrast, describe
from social_metrics.study.output import comparison_summary, write_output
from social_metrics.study.plots import condition_plots, effect_plot
from social_metrics.study.ratings import read_conditions
from social_metrics.study.resampling import MIN_UNITS, holm, require_seed
from social_metrics.study.results import LeftOut, join, read_results, with_units

MAX_CONDITIONS = 12
# A measure is that of the whole trial if there is one, and else that of the participant's encounter.
_OF_TRIAL = [name for name in used_in(Use.COMPARE, TRIAL_COLUMNS) if name not in OF_THE_PARTICIPANT]
_OF_ENCOUNTER = [name for name in used_in(Use.COMPARE, ENCOUNTER_COLUMNS) if name not in _OF_TRIAL]
_EFFECT_COLUMNS = (
    *("first", "second", "measure", "paired_participants"),
    *(f"{name}{end}" for name in ("difference", "hedges_g", "cliffs_delta") for end in ("", "_low", "_high")),
    "p",
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` found: each CSV file's table under its name, and the text that the command prints."""

    tables: dict[str, pd.DataFrame]
    summary: str


def compare(
    results: str | Path | Sequence[str | Path],
    output: str | Path | None = None,
    *,
    conditions: str | Path | None = None,
    by: str | None = None,
    baseline: str | None = None,
    seed: int = 0,
    include_partial: bool = False,
) -> Comparison:
    """Compare results folders, or the conditions within one. With `output`, also write tables and figures there.

    Args:
        conditions: A table of the trials, with their condition, and perhaps participant and rating.
        by: Its column that holds the condition. By default `condition` for one folder; several are the conditions.
        baseline: Set the others against this condition only, instead of each against each.
    """
    require_seed(seed)
    if output is not None:
        check_output_folder(Path(output))
    folders = [Path(results)] if isinstance(results, str | Path) else [Path(folder) for folder in results]
    if not folders or (conditions is None and (len(folders) < 2 or by)):
        raise SocialMetricsError("give two or more results folders, or name each trial's condition with --conditions")
    trials, left_out, names = _trials(folders, conditions, by, include_partial)
    trials, notes = with_units(trials)
    pairs = _pairs(names, baseline)
    measures = [name for name in (*_OF_TRIAL, *_OF_ENCOUNTER, "rating") if np.isfinite(trials[name]).any()]
    described = pd.DataFrame(
        {"measure": measure, "condition": name, **describe(*_finite(trials, measure, [name])[:2], seed)}
        for measure in measures
        for name in names
    )
    effects = pd.concat(
        [_effects(trials, pair, measures, seed) for pair in tqdm(pairs, "comparing", leave=False, disable=None)],
        ignore_index=True,
    )
    if trials.groupby("condition")["unit"].nunique().min() < MIN_UNITS:
        notes.append(f"a condition with fewer than {MIN_UNITS} participants or independent trials has no intervals")
    tables = {
        "compared_trials": trials[["trial", "condition", "participant", *measures]],
        "left_out": pd.DataFrame(left_out, columns=LeftOut._fields, dtype=object),
        "means": described,
        "effects": effects,
    }
    notes += [*_differences(folders), *font_notes(names)]
    found = Comparison(tables, comparison_summary(tables, left_out, notes, seed))
    if output is not None:
        figures = {"means": condition_plots(trials, described), "effects": effect_plot(effects)}
        write_output(Path(output), tables, figures, found.summary, [Path(conditions)] if conditions else [])
    return found


def _trials(
    folders: list[Path], conditions: str | Path | None, by: str | None, include_partial: bool
) -> tuple[pd.DataFrame, list[LeftOut], list[str]]:
    """The usable trials with their conditions, what was left out, and the conditions in the order to show them."""
    names = [as_text(name) for name in _folder_names(folders)]
    parts = [read_results(folder, _OF_TRIAL, _OF_ENCOUNTER, include_partial) for folder in folders]
    results = pd.concat([part.assign(folder=name) for part, name in zip(parts, names, strict=True)], ignore_index=True)
    column = by or ("condition" if len(folders) == 1 else None)
    if conditions is None:
        bad = results["unusable"] != ""
        left_out = [LeftOut(f"{row.folder}/{row.trial}", None, row.unusable) for row in results[bad].itertuples()]
        trials = results[~bad].assign(participant="", rating=np.nan)
    else:
        if len(twice := results["trial"][results["trial"].duplicated()]):
            raise SocialMetricsError(
                f"{conditions}: cannot tell the folders' trials apart, since two have '{twice.iloc[0]}'; rename them"
            )
        rows = read_conditions(conditions, column)
        problems = ["the condition is empty" if column and not name else "" for name in rows.table["condition"]]
        trials, left_out = join(results, rows, problems)
        has_ratings = (rows.table["rating"].notna() | rows.table["off_scale"]).any()
        unrated = rows.table[rows.table["rating"].isna() & rows.table["line"].isin(trials["line"]) & has_ratings]
        left_out += [LeftOut(row.trial, row.line, f"{row.problem}; the rest is used") for row in unrated.itertuples()]
    if column:
        names = sorted(set(trials["condition"]))
    else:
        trials = trials.assign(condition=trials["folder"])
    present = trials["condition"].nunique()
    if not 2 <= present == len(names) <= MAX_CONDITIONS:
        raise SocialMetricsError(
            f"{conditions or ', '.join(names)}: {present} of the conditions have a usable trial; give 2 to "
            f"{MAX_CONDITIONS} conditions with trials in each" + (f", and see {left_out[0]}" if left_out else "")
        )
    return trials.reset_index(drop=True), left_out, names


def _folder_names(folders: list[Path]) -> list[str]:
    """The folders' own names or, where two are alike, their paths from where they part."""
    paths = [folder.resolve() for folder in folders]
    if len(set(paths)) < len(paths):
        raise SocialMetricsError(f"{max(paths, key=paths.count)}: is given twice; give each results folder once")
    if len({path.name for path in paths}) == len(paths):
        return [path.name for path in paths]
    return [os.path.relpath(path, os.path.commonpath(paths)) for path in paths]


def _pairs(names: list[str], baseline: str | None) -> list[tuple[str, str]]:
    if baseline is None:
        return list(itertools.combinations(names, 2))
    first = max(names, key=lambda name: (name == baseline, name.casefold() == baseline.casefold()))
    if first.casefold() != baseline.casefold():
        raise SocialMetricsError(f"the baseline '{baseline}' is no condition; {suggestion(baseline, names)}")
    return [(first, name) for name in names if name != first]


def _finite(trials: pd.DataFrame, measure: str, names: Sequence[str]) -> tuple[Floats, Ints, Ints]:
    """The values in those conditions, their units, and 1 for each that is in the last."""
    rows = trials[trials["condition"].isin(names) & np.isfinite(trials[measure])]
    return rows[measure].to_numpy(float), rows["unit"].to_numpy(), (rows["condition"] == names[-1]).to_numpy(int)


def _effects(trials: pd.DataFrame, pair: tuple[str, str], measures: list[str], seed: int) -> pd.DataFrame:
    rows = []
    for measure in measures:
        values, units, side = _finite(trials, measure, pair)
        effect = contrast(values, units, side, seed) if 0 < side.sum() < len(side) else {}
        rows.append({"first": pair[0], "second": pair[1], "measure": measure, **effect})
    table = pd.DataFrame(rows, columns=_EFFECT_COLUMNS)
    return table.assign(p_holm=holm(table["p"]))


def _differences(folders: list[Path]) -> list[str]:
    """A note if the folders were not scored alike, since the settings would then pass for an effect."""
    scored = []
    for folder in folders:
        path, trials = folder / SETTINGS, read_table(folder / TRIALS, ("trial", "status"))
        modes = {"mode": set(trials.text("mode")) - {""}} if "mode" in trials else {}
        scored.append({**(flatten(read_yaml(path)) if path.is_file() else {}), **modes})
    unlike = sorted({name for one in scored for name in one if any(one[name] != other.get(name) for other in scored)})
    note = (
        f"the folders were scored differently ({', '.join(unlike)}); score them alike, or this may pass for an effect"
    )
    return [note] if unlike else []
