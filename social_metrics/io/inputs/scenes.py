"""One sequence of scenes: from the runs of a tracker that restarted, or from tracks with times of their own."""

import dataclasses
import itertools
import math
from collections.abc import Sequence

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.frames import rotation_2d, wrap_angle
from social_metrics.core.health import Problem, ProblemKind
from social_metrics.core.scene import FacingCue, People, RobotState, Scene
from social_metrics.core.settings import Settings
from social_metrics.core.trajectories import Track, Trajectories

_POSE_SLACK = 0.25  # m or rad by which a pose may change beyond what the motion explains
_TOP_YAW_RATE = 3.0  # rad/s

# An agent is absent across a gap that is longer than both of these.
_BRIDGED_STEPS = 1.5  # of its track's usual step
_BRIDGED_TIME = 1.0  # s


def join_runs(scenes: Sequence[Scene], settings: Settings) -> tuple[list[Scene], list[Problem]]:
    """Scenes whose times increase, whose ids are not reused and whose robot does not jump; and what that cost."""
    problems = []
    latest = np.maximum.accumulate([scene.t for scene in scenes])
    kept = [scene for scene, advances in zip(scenes, np.diff(latest, prepend=-math.inf) > 0, strict=True) if advances]
    if behind := sum(scene.t < newest for scene, newest in zip(scenes, latest, strict=True)):
        text = f"time runs backwards, as in a bag played in a loop: {behind} updates were left out"
        problems.append(Problem(ProblemKind.JUMP, text))
    joined: list[Scene] = []
    used: set[str] = set()
    for number, (_, members) in enumerate(itertools.groupby(kept, lambda scene: scene.run_id), start=1):
        run = list(members)
        ids = {name for scene in run for name in scene.people.ids}
        if not used.isdisjoint(ids):
            run = [_renamed(scene, number) for scene in run]
        used |= ids
        if joined:
            last = joined[-1]
            jumped = _jumped(last, run[0], settings.robot.max_speed)
            if jumped or len(last.people):
                what = "odometry jumped" if jumped else "the tracker restarted"
                text = f"{what} after {last.t - joined[0].t:.1f} s, which splits any encounter at that time"
                problems.append(Problem(ProblemKind.JUMP, text))
            run = _continued(last, run) if jumped else run
        joined += run
    return joined, problems


def _renamed(scene: Scene, run: int) -> Scene:
    ids = tuple(f"{name} (run {run})" for name in scene.people.ids)
    return dataclasses.replace(scene, people=dataclasses.replace(scene.people, ids=ids))


def _robot(scene: Scene) -> RobotState:
    return scene.robot or RobotState.at_rest()


def _jumped(last: Scene, first: Scene, max_speed: float) -> bool:
    before, after, dt = _robot(last), _robot(first), first.t - last.t
    return (
        math.dist(before.position, after.position) > _POSE_SLACK + max_speed * dt
        or abs(wrap_angle(after.yaw - before.yaw)) > _POSE_SLACK + _TOP_YAW_RATE * dt
    )


def _continued(last: Scene, run: list[Scene]) -> list[Scene]:
    """The run moved rigidly to where the robot was heading, which changes nothing between it and the people."""
    before, after, dt = _robot(last), _robot(run[0]), run[0].t - last.t
    turn = before.yaw + before.yaw_rate * dt - after.yaw
    rotation = rotation_2d(turn)
    shift = before.position + (before.velocity + rotation @ after.velocity) / 2 * dt - rotation @ after.position
    both = np.kron(np.eye(2), rotation)

    def moved(scene: Scene) -> Scene:
        robot, people = _robot(scene), scene.people
        return dataclasses.replace(
            scene,
            robot=RobotState(
                rotation @ robot.position + shift,
                wrap_angle(robot.yaw + turn),
                rotation @ robot.velocity,
                robot.yaw_rate,
            ),
            people=dataclasses.replace(
                people,
                position=people.position @ rotation.T + shift,
                velocity=people.velocity @ rotation.T,
                covariance=both @ people.covariance @ both.T,
                body_yaw=wrap_angle(people.body_yaw + turn),
                head_yaw=wrap_angle(people.head_yaw + turn),
            ),
        )

    return [moved(scene) for scene in run]


def scenes_of_tracks(trajectories: Trajectories) -> list[Scene]:
    """A scene for each time of the tracks. Velocities that they lack stay NaN."""
    robot, names = trajectories.robot, list(trajectories.people)
    tracks = [*trajectories.people.values(), *([robot] if robot else [])]
    times = _common_times(tracks)
    robots: list[RobotState | None] = [None] * len(times)
    if robot:
        for step, row in zip(*_sampled(robot, times), strict=True):
            robots[step] = RobotState(row[:2], float(row[4]), row[2:4], math.nan)
    sampled = [_sampled(track, times) for track in trajectories.people.values()]
    steps = np.concatenate([np.zeros(0, int), *(steps for steps, _ in sampled)])
    order = np.argsort(steps, kind="stable")
    rows = np.concatenate([np.zeros((0, 5)), *(rows for _, rows in sampled)])[order]
    ids = [names[owner] for owner in np.repeat(np.arange(len(names)), [len(own) for own, _ in sampled])[order]]
    has_yaw = np.isfinite(rows[:, 4])
    cue = np.where(has_yaw, FacingCue.BODY, FacingCue.NONE).astype(np.uint8)
    everyone = People.of(
        ids, rows[:, :2], rows[:, 2:4], body_yaw=rows[:, 4], body_yaw_source=cue, body_yaw_confidence=has_yaw * 1.0
    )
    columns = list(vars(everyone).values())
    bounds = np.searchsorted(steps[order], np.arange(len(times) + 1)).tolist()
    return [
        Scene(t, state, People(*(column[start:end] for column in columns)))
        for t, state, start, end in zip(times.tolist(), robots, bounds, bounds[1:], strict=False)
    ]


def _usual_step(t: Floats) -> float:
    return float(np.median(np.diff(t))) if len(t) > 1 else math.inf


def _common_times(tracks: list[Track]) -> Floats:
    """Every distinct time. Where each track has stamps of its own, only as many as twice the fastest track's."""
    times = np.unique(np.concatenate([track.t for track in tracks]))
    least = min(_usual_step(track.t) for track in tracks) / 2
    if not math.isfinite(least) or _usual_step(times) > 0.9 * least:
        return times
    return times[np.unique((times - times[0]) // least, return_index=True)[1]]


def _sampled(track: Track, times: Floats) -> tuple[Ints, Floats]:
    """The steps at which the agent is present, and its x, y, vx, vy and yaw then."""
    t, unknown = track.t, np.full((len(track.t), 2), np.nan)
    velocity = unknown if track.velocity is None else track.velocity
    values = np.column_stack([track.position, velocity, unknown[:, 0] if track.yaw is None else track.yaw])
    steps = np.arange(np.searchsorted(times, t[0]), np.searchsorted(times, t[-1], side="right"))
    before, after = np.searchsorted(t, times[steps], side="right") - 1, np.searchsorted(t, times[steps])
    span = t[after] - t[before]
    change = values[after] - values[before]
    change[:, 4] = wrap_angle(change[:, 4])
    rows = values[before] + change * ((times[steps] - t[before]) / np.where(span > 0, span, 1))[:, None]
    is_present = span <= max(_BRIDGED_STEPS * _usual_step(t), _BRIDGED_TIME)
    return steps[is_present], rows[is_present]
