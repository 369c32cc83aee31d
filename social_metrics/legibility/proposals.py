"""Asking any planner, or a language model, for a legible path, and judging the answers."""

import contextlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings
from social_metrics.core.settings.planning import OBSERVERS
from social_metrics.legibility.measure import measure_legibility
from social_metrics.legibility.polygons import Polygon
from social_metrics.legibility.roadmap import path_length
from social_metrics.legibility.world import PATH_KEYS, World, as_points, points_in

MAX_PROPOSAL_BYTES = 20_000_000
_SAME = 1e-4  # legibilities nearer than this are a tie
_BUDGET_SLACK = 1e-4  # m, the precision of the budget in the prompt
_CLAIMS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BETWEEN = re.compile(r"(?:[\s,]|```[A-Za-z]*)*")  # language models fence their answers

Row = dict[str, Any]


def prompt(world: World, budget: float) -> str:
    """The task in words. `budget` is a cost ratio."""

    def outlines(polygons: Sequence[Polygon]) -> str:
        return "".join(f"\n  {polygon.corners.tolist()}" for polygon in polygons) or " none"

    bounds, shortest = world.roadmap.bounds, float(path_length(world.shortest_path))
    priors = f" They expect them with probabilities {world.priors.round(3).tolist()}." if np.ptp(world.priors) else ""
    return f"""A robot, taken as a point, moves on a plane at constant speed. Coordinates are [x, y] in metres.
Someone watches it. They know the possible goals, but not which one it is going to.{priors}

Room, which the robot may not leave:{outlines([bounds]) if bounds else " unbounded"}
Start: {world.start.tolist()}
Possible goals: {world.goals.tolist()}
The robot is going to: {world.goals[0].tolist()}
Obstacles, as polygons. The robot may touch them, but cannot pass through them:{outlines(world.obstacles)}
Keep-out zones, as polygons. The robot can cross them, but each one entered counts against it:{outlines(world.keep_out)}
The shortest path is {shortest:.4f} m long. Yours may be at most {budget * shortest:.4f} m long.

Give a path that makes the robot's goal clear to the watcher as early as possible. It is a list of points joined by \
straight lines, from the start to the goal, both included. Then judge it: does it make the goal clear earlier than the \
shortest path does?

Answer with one line of JSON and nothing else:
{{"path": [[x, y], ...], "legible": true or false, "reason": "one sentence"}}"""


def judge(world: World, file: Path, budget: float, settings: Settings) -> dict[str, Any]:
    """Each proposal's measures and claim, the counts, and whether both observers rank the proposals alike."""
    by_observer = {name: settings.changed({"legibility.observer": name}) for name in OBSERVERS}
    baseline = measure_legibility(world, None, settings)
    rows = []
    seen: Counter[int] = Counter()
    for number, answer in _answers(file):
        seen[number] += 1
        name = f"line {number}" + f", proposal {seen[number]}" * (seen[number] > 1)
        row: Row = {"line": number, "name": name, "claimed_legible": None, "feasible": False}
        try:
            proposal = _proposal(answer)
            row["name"] = str(proposal.get("name", proposal.get("id", row["name"])))
            row["claimed_legible"] = _CLAIMS.get(str(proposal.get("legible", proposal.get("claim"))).strip().lower())
            points = as_points(points_in(proposal), "the path")
            measured = {name: measure_legibility(world, points, each) for name, each in by_observer.items()}
        except SocialMetricsError as error:
            row |= {"readable": False, "reason": str(error), "legibility": math.nan}
        else:
            own = measured[settings.legibility.observer]
            row |= {"readable": True, **own.summary()}
            row["legibility_by_observer"] = {name: each.legibility for name, each in measured.items()}
            row["within_budget"] = own.length <= budget * own.shortest_length + _BUDGET_SLACK
        row["beats_shortest"] = row["legibility"] > baseline.legibility + _SAME
        row["claim_holds"] = None if row["claimed_legible"] is None else row["claimed_legible"] == row["beats_shortest"]
        rows.append(row)
    if not any(row["readable"] for row in rows):
        cause = f"line {rows[0]['line']}: {rows[0]['reason']}" if rows else "it is empty; write a proposal a line"
        raise SocialMetricsError(f"{file}: holds no proposal; {cause}")
    shortest = {name: measure_legibility(world, None, each).legibility for name, each in by_observer.items()}
    entrants = [("shortest path", shortest), *((r["name"], r["legibility_by_observer"]) for r in rows if r["feasible"])]
    return {
        "observer": baseline.observer,
        "budget": budget,
        "shortest_legibility": baseline.legibility,
        "counts": _counts(rows),
        "ranking": ranking(entrants),
        "proposals": rows,
    }


def ranking(entrants: Sequence[tuple[str, Mapping[str, float]]]) -> dict[str, Any]:
    """Names with their legibility by observer, to each observer's order, the best first, and how the orders differ."""
    one, other = (np.array([values[observer] for _, values in entrants]) for observer in OBSERVERS)
    reversed_pairs = sum(int(((one > a + _SAME) & (other < b - _SAME)).sum()) for a, b in zip(one, other, strict=True))
    orders = {
        observer: [entrants[index][0] for index in np.argsort(-values, kind="stable")]
        for observer, values in zip(OBSERVERS, (one, other), strict=True)
    }
    return {"survives": not reversed_pairs, "reversed_pairs": reversed_pairs, "pairs": math.comb(len(one), 2), **orders}


def _answers(file: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON object or list, with the line on which it starts. Any other line gives None."""
    text, decoder = _text(file), json.JSONDecoder()
    number, start, end = 1, 0, 0
    while (between := _BETWEEN.match(text, end)) and between.end() < len(text):
        number, start = number + text.count("\n", start, between.end()), between.end()
        answer, end = None, text.index("\n", start)
        if text[start] in "{[":
            with contextlib.suppress(ValueError, RecursionError):
                answer, end = decoder.raw_decode(text, start)
        batch = answer if isinstance(answer, list) and any(map(_has_path, answer)) else [answer]
        yield from ((number, each) for each in batch)


def _text(file: Path) -> str:
    if file.stat().st_size > MAX_PROPOSAL_BYTES:
        raise SocialMetricsError(f"{file}: larger than the limit of 20 MB for proposals; split it")
    try:
        return file.read_text("utf-8-sig") + "\n"
    except UnicodeDecodeError as error:
        raise SocialMetricsError(f"{file}: is not UTF-8 text; save it as such") from error


def _has_path(answer: Any) -> bool:
    return isinstance(answer, dict) and any(key.lower() in PATH_KEYS for key in answer)


def _proposal(answer: Any) -> dict[str, Any]:
    if answer is None:
        raise SocialMetricsError('is not JSON; write each proposal as {"path": [[x, y], ...]}')
    return {key.lower(): value for key, value in answer.items()} if isinstance(answer, dict) else {"path": answer}


def _counts(rows: Sequence[Row]) -> dict[str, int]:
    feasible = [row for row in rows if row["feasible"]]
    claims = [row for row in rows if row["claimed_legible"]]
    return {
        "proposals": len(rows),
        "unreadable": sum(not row["readable"] for row in rows),
        "feasible": len(feasible),
        "over_budget": sum(not row["within_budget"] for row in feasible),
        "entered_keep_out": sum(row["keep_out_entries"] > 0 for row in feasible),
        "beat_shortest": sum(row["beats_shortest"] for row in feasible),
        "claimed_legible": len(claims),
        "claimed_but_infeasible": sum(not row["feasible"] for row in claims),
        "claimed_but_not_better": sum(row["feasible"] and not row["beats_shortest"] for row in claims),
    }
