"""Fills in the report's template. Text from users reaches the page only escaped, or as data for the script."""

import base64
import hashlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from social_metrics.core.files import atomic_path, shipped
from social_metrics.core.settings import Settings
from social_metrics.legibility.world import World

Row = Mapping[str, Any]
_SCRIPTS = ("common.js", "overview.js", "map.js", "charts.js", "trial.js", "main.js")
_MOST_ENCOUNTERS = 300  # listed for one trial


class Measure(NamedTuple):
    """A column that the page shows."""

    column: str
    label: str
    unit: str
    digits: int
    meaning: str


_CONFLICT = (
    Measure("intensity", "Conflict intensity", "s", 2, "The conflict potential, summed over the encounter"),
    Measure("responsibility_robot", "Robot's share", "", 2, "How much of the conflict the robot resolved"),
    Measure("responsibility_human", "Person's share", "", 2, "How much of the conflict the person resolved"),
)
_DISTANCE = Measure("min_distance", "Least distance", "m", 2, "Between centres")
_PTTC = Measure("min_pttc", "Least PTTC", "s", 2, "The least projected time to collision")
_COMFORT = Measure("comfort_score", "Comfort score", "", 0, "The composite predictor: higher is more comfortable")
OF_TRIALS = (
    Measure("duration", "Duration", "s", 1, "Of the robot's track"),
    Measure("mean_speed", "Mean speed", "m/s", 2, "The robot's path length over the duration"),
    Measure("people", "People", "", 0, "How many were tracked"),
    _DISTANCE._replace(meaning="Between centres, to anyone"),
    _PTTC,
    *_CONFLICT,
    _COMFORT,
    Measure("bis_safety", "BIS safety", "", 1, "0 at best; negative for fast approaches at close range"),
    Measure("stops", "Stops", "", 0, "How often the guard stopped the robot"),
    Measure("legibility", "Legibility", "", 2, "How early the path gave away its goal, from 0 to 1"),
)
OF_ENCOUNTERS = (
    Measure("robot_speed", "Robot speed", "m/s", 2, "During the encounter"),
    _DISTANCE,
    Measure("lateral_distance", "Lateral distance", "m", 2, "When abreast"),
    Measure("max_curvature", "Greatest curvature", "1/m", 2, "Of the robot's path"),
    _PTTC,
    Measure("distance_at_min_pttc", "Distance then", "m", 2, "At the least PTTC"),
    *_CONFLICT,
    _COMFORT,
)
_OTHER_ENCOUNTER_COLUMNS = (
    "person",
    "t_start",
    "t_closest",
    "t_end",
    "kind",
    "flags",
    "reasons",
    "comfortable",
    "contact",
    "is_participant",
)


def write_report(
    path: Path,
    trials: Sequence[Row],
    encounters: Sequence[Row],
    replays: Sequence[str | None],
    settings: Settings,
    world: World | None,
    run: Row,
) -> None:
    """`replays` holds the JSON of each trial, in the order of `trials`."""
    folder = shipped("resource", "report")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["number"] = _number
    script = '"use strict";\n' + "".join((folder / name).read_text("utf-8") for name in _SCRIPTS)
    measures = [each for each in OF_TRIALS if any(_plain(row[each.column]) is not None for row in trials)]
    defaults = Settings().flat()
    parts = environment.from_string((folder / "report.html").read_text("utf-8")).generate(
        run=run,
        trials=trials,
        measures=measures,
        statuses=Counter(row["status"] for row in trials),
        contacts=sum(bool(row["contacts"]) for row in trials),
        changed={name: value for name, value in settings.flat().items() if value != defaults[name]},
        data=_data(trials, encounters, measures, settings, world),
        # No markup can start in JSON that holds no "<".
        replays=[Markup((replay or "null").replace("<", "\\u003c")) for replay in replays],
        style=Markup((folder / "report.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(parts)


def _data(
    trials: Sequence[Row], encounters: Sequence[Row], measures: list[Measure], settings: Settings, world: World | None
) -> dict[str, Any]:
    by_trial: dict[str, list[Row]] = {}
    for row in encounters:
        by_trial.setdefault(row["trial"], []).append(row)
    of_trial = ("trial", "status", "reasons", "notes", "source", "participant_id", "encounters", "contacts")
    of_trial_and_measures = (*of_trial, *(each.column for each in measures))
    return {
        "measures": [each._asdict() for each in measures],
        "encounterMeasures": [each._asdict() for each in OF_ENCOUNTERS],
        "trials": [
            {name: _plain(row[name]) for name in of_trial_and_measures}
            | {"listed": _listed(by_trial.get(row["trial"], []))}
            for row in trials
        ],
        "robot": {"length": settings.robot.length, "width": settings.robot.width},
        "bodyRadius": settings.comfort.body_radius,
        "distanceThreshold": settings.comfort.distance_threshold,
        "pttcThreshold": settings.comfort.pttc_threshold,
        "world": world
        and {
            "goals": world.goals.tolist(),
            "obstacles": [polygon.corners.tolist() for polygon in world.obstacles],
            "keepOut": [polygon.corners.tolist() for polygon in world.keep_out],
        },
    }


def _listed(encounters: list[Row]) -> list[Row]:
    """The participant's and the nearest, in order of time."""
    nearest = sorted(encounters, key=lambda row: (not row["is_participant"], row["min_distance"]))[:_MOST_ENCOUNTERS]
    columns = (*_OTHER_ENCOUNTER_COLUMNS, *(each.column for each in OF_ENCOUNTERS))
    return [{name: _plain(row[name]) for name in columns} for row in sorted(nearest, key=lambda row: row["t_start"])]


def _plain(value: Any) -> Any:
    """JSON has neither NaN nor infinity."""
    if not isinstance(value, float):
        return value
    return None if math.isnan(value) else round(value, 6) if math.isfinite(value) else "inf"


def _number(value: float | None, digits: int) -> str:
    if value is None or math.isnan(value):
        return "\N{EN DASH}"
    return (
        "\N{INFINITY}" if math.isinf(value) else f"{round(value, digits) + 0:.{digits}f}".replace("-", "\N{MINUS SIGN}")
    )
