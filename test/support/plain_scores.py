"""Path scores by a plain loop over paths, people and steps, straight from the definitions; and paths to try."""

import bisect
import itertools
import math

import numpy as np

from social_metrics.core.scene import People, RobotState, Scene
from social_metrics.metrics.comfort import contact_distance
from social_metrics.metrics.conflict import STILL
from social_metrics.planning.scores import CONTACT_SOFTNESS, DISTANCE_SOFTNESS, MAX_TIME, PTTC_SOFTNESS


def crowd_and_paths(paths, steps, people, seed=0):
    """People walking or standing within 8 m, and 0.1 s steps of a robot that varies its speed and its course."""
    random = np.random.default_rng(seed)
    velocity = random.normal(0, 0.8, (people, 2)) * (random.random((people, 1)) > 0.2)
    crowd = People.of([str(n) for n in range(people)], random.uniform((-4, -6), (8, 6), (people, 2)), velocity)
    scene = Scene(100.0, RobotState(np.zeros(2), 0.0, np.array([1.0, 0.0]), 0.0), crowd)
    t = np.arange(steps) * 0.1
    course = random.normal(0, 0.3, (paths, 1)) + random.normal(0, 0.5, (paths, 1)) * t
    speed = np.maximum(random.uniform(0.3, 2.8, (paths, 1)) + random.normal(0, 0.4, (paths, 1)) * t, 0)
    moves = 0.1 * speed[..., None] * np.stack([np.cos(course), np.sin(course)], axis=-1)
    return scene, np.cumsum(moves, axis=1) - moves[:, :1], t


def plain_scores(scene, paths, t, settings):
    """The scores that depend on people, by name."""
    people = list(zip(scene.people.position.tolist(), scene.people.velocity.tolist(), strict=True))
    rows = [_path(scene.robot, people, path, t.tolist(), settings) for path in paths.tolist()]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _path(robot, people, path, t, settings):
    comfort = settings.comfort
    segments = [
        (x, y, (next_x - x) / (end - start), (next_y - y) / (end - start), start, end - start)
        for ((x, y), start), ((next_x, next_y), end) in itertools.pairwise(zip(path, t, strict=True))
    ]
    curvature = _greatest_curvature(segments, settings.encounters.standing_speed)
    passes = [_pass(robot, person, segments, curvature, settings) for person in people]
    conflicts = [each for each in passes if each["peak"] >= settings.conflict.min_potential]
    peaks = sum(each["peak"] for each in conflicts)
    return {
        **{name: min(each[name] for each in passes) for name in ("min_distance", "min_pttc", "comfort_score")},
        **{name: sum(each[name] for each in passes) for name in ("intensity", "bis_safety")},
        "responsibility_robot": sum(each["peak"] - each["last"] for each in conflicts) / peaks if peaks else math.nan,
        "collision_cost": sum(
            math.exp((contact_distance(settings) - each["min_distance"]) / CONTACT_SOFTNESS) for each in passes
        ),
        "discomfort_cost": sum(
            _smooth_step((comfort.distance_threshold - each["min_distance"]) / DISTANCE_SOFTNESS)
            + _smooth_step((comfort.pttc_threshold - each["min_pttc"]) / PTTC_SOFTNESS)
            for each in passes
        ),
    }


def _pass(robot, person, segments, curvature, settings):
    (px, py), (wx, wy) = person
    reach, limit = settings.conflict.reach, settings.classic.bis_distance
    (x, y), (ux, uy) = robot.position.tolist(), robot.velocity.tolist()
    highest = _potential(px - x, py - y, wx - ux, wy - uy, reach)
    min_distance = min_pttc = math.inf
    intensity = safety = 0.0
    for x, y, ux, uy, start, dt in segments:
        rx, ry, vx, vy = px + wx * start - x, py + wy * start - y, wx - ux, wy - uy
        potential = _potential(rx, ry, vx, vy, reach)
        intensity += potential * dt
        highest = max(highest, potential)
        time, miss = _closest(rx, ry, vx, vy)
        distance = math.hypot(rx + vx * min(time, dt), ry + vy * min(time, dt))
        if distance <= min_distance + 1e-10:
            min_distance, peak, last, passing = distance, highest, potential, (rx, ry, vx, vy, ux, uy)
        if time > 0:
            when = min(max(time - miss / math.hypot(vx, vy), 0.0), dt)
            sx, sy = rx + vx * when, ry + vy * when
            pttc = -(sx * sx + sy * sy) / (sx * vx + sy * vy)
            if pttc < min_pttc:
                min_pttc, distance_then = pttc, math.hypot(sx, sy)
        before, after = min(math.hypot(rx, ry), limit), min(math.hypot(rx + vx * dt, ry + vy * dt), limit)
        if after < before:
            safety += 20 * (before * (math.log(before / limit) - 1) - after * (math.log(after / limit) - 1))
    rx, ry, vx, vy, ux, uy = passing
    lateral = min_distance
    if math.hypot(ux, uy) >= settings.encounters.standing_speed and min_pttc < math.inf and vx * ux + vy * uy:
        abreast = -(rx * ux + ry * uy) / (vx * ux + vy * uy)
        if abs(abreast) <= MAX_TIME:
            lateral = math.hypot(rx + vx * abreast, ry + vy * abreast)
    variables = {
        "robot_speed": math.hypot(ux, uy),
        "min_distance": min_distance,
        "lateral_distance": lateral,
        "max_curvature": curvature,
        "min_pttc": min_pttc,
        "distance_at_min_pttc": distance_then if min_pttc < math.inf else min_distance,
    }
    bins = {name: settings.comfort.bins(name) for name in variables}
    score = sum(weights[bisect.bisect(edges, variables[name] + 1e-6)] for name, (edges, weights) in bins.items())
    return variables | {
        "comfort_score": score,
        "intensity": intensity,
        "bis_safety": safety,
        "peak": peak,
        "last": last,
    }


def _closest(rx, ry, vx, vy):
    closing = -(rx * vx + ry * vy)
    time = closing / (vx * vx + vy * vy) if closing > 0 else 0.0
    return time, math.hypot(rx + vx * time, ry + vy * time)


def _potential(rx, ry, vx, vy, reach):
    miss = _closest(rx, ry, vx, vy)[1] if math.hypot(vx, vy) >= STILL else math.hypot(rx, ry)
    return max(0.0, 1 - miss / reach)


def _greatest_curvature(segments, standing_speed):
    greatest = 0.0
    for (_, _, ax, ay, _, a_time), (_, _, bx, by, _, b_time) in itertools.pairwise(segments):
        a, b = math.hypot(ax, ay), math.hypot(bx, by)
        if min(a, b) >= standing_speed:
            turn = abs(math.atan2(ax * by - ay * bx, ax * bx + ay * by))
            greatest = max(greatest, 2 * turn / (a * a_time + b * b_time))
    return greatest


def _smooth_step(x):
    share = min(max((x + 1) / 2, 0.0), 1.0)
    return 3 * share**2 - 2 * share**3
