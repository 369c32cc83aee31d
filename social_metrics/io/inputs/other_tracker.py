"""Scenes from another tracker's people_msgs/People, with the robot from odometry."""

import dataclasses
import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.frames import Link, MissingMounting, Mountings, Transform
from social_metrics.core.health import ProblemKind
from social_metrics.core.scene import ROBOT_ID, People, RobotState, Scene
from social_metrics.core.settings import Settings
from social_metrics.io.bags import Bag
from social_metrics.io.input_options import InputOptions
from social_metrics.motion.ego import Ego
from social_metrics.wire.common import Message, seconds
from social_metrics.wire.odometry import ODOMETRY, TRANSFORMS, decode_links, decode_odometry
from social_metrics.wire.scene import decode_people

_MOST_UNPLACED = 0.05  # of the updates; a few at the start come before odometry or /tf


class _Tree:
    """Where frames are in one root frame, by the latest transforms."""

    def __init__(self, root: str, links: list[Link]) -> None:
        self._mountings = Mountings(Settings().changed({"robot.base_frame": root}))
        self.add = self._mountings.add
        self.add(links)

    def pose(self, frame: str) -> Transform | None:
        try:
            return self._mountings.of("lidar", frame)
        except MissingMounting:
            return None


def scenes_of_people(bag: Bag, topic: str, settings: Settings, options: InputOptions) -> list[Scene]:
    """The people may be given in odometry's frame, in one fixed to the robot, or in one that /tf ties to odometry's."""
    updates = list(bag.decoded(topic, decode_people))
    if not updates:
        return []
    # A tracker that estimates no velocities sends zeros.
    has_velocity = any(np.any(np.abs(people.velocity) > 0) for _, _, people in updates)
    static, frame = bag.static_links(), updates[0][1]
    on_base = _Tree(settings.robot.base_frame, static).pose(frame)
    # A pose integrated from the twist drifts away from the frame that the other tracker works in.
    ego = Ego(
        settings.robot if on_base else dataclasses.replace(settings.robot, pose_source="pose"), options.stationary
    )
    placed = list(_with_robot(bag, updates, ego, options))
    if on_base:
        poses = [_pose_of(robot) @ on_base for _, _, robot, _ in placed]
    elif options.stationary or frame in (ego.frame, ""):
        poses = [Transform.identity()] * len(placed)
    else:
        poses = _poses_by_tf(bag, frame, ego.frame, static, [t for t, *_ in placed])  # type: ignore[assignment]
    # Velocities in a frame that moves may be meant over the ground or relative to it, so positions decide.
    keeps_velocity = has_velocity and (options.stationary or not on_base)
    scenes = [
        Scene(t, robot, _moved(people, pose, keeps_velocity), str(run), ego.frame)
        for (t, run, robot, people), pose in zip(placed, poses, strict=True)
        if pose
    ]
    if len(scenes) < (1 - _MOST_UNPLACED) * len(updates):
        text = f"{len(updates) - len(scenes)} of the {len(updates)} updates on {topic} have no pose of the robot"
        bag.report(ProblemKind.UNUSED, text)
    return scenes


def _with_robot(
    bag: Bag, updates: list[tuple[float, str, People]], ego: Ego, options: InputOptions
) -> Iterator[tuple[float, int, RobotState, People]]:
    """Each update that odometry covers, with the number of jumps so far."""
    readings = []
    if not options.stationary:
        topic = bag.find(ODOMETRY, "--odom-topic", options.odom_topic)
        if topic is None:
            raise SocialMetricsError(f"{bag.path}: holds no odometry; if the sensor stood still, give --stationary")
        readings = list(bag.decoded(topic, decode_odometry))
        if readings and (updates[0][0] > readings[-1].t or updates[-1][0] < readings[0].t):
            raise SocialMetricsError(
                f"{bag.path}: the people are stamped {updates[0][0] - readings[0].t:+.1f} s from {topic}; "
                "the clocks disagree, so record again with one clock"
            )
    waiting, jumps = deque(readings), 0
    for t, _, people in updates:
        while waiting and ego.latest < t:
            jumps += ego.add(waiting.popleft())
        if ego.covers(t):
            yield t, jumps, ego.at(t), people


def _poses_by_tf(bag: Bag, frame: str, root: str, static: list[Link], times: list[float]) -> list[Transform | None]:
    def stamped_links(message: Message) -> tuple[float, list[Link]]:
        stamps = (seconds(each.header.stamp) for each in message.transforms)
        return max(stamps, default=-math.inf), decode_links(message)

    topics = [name for name in bag.named(TRANSFORMS) if name.endswith("/tf")]
    changes = deque(sorted((each for name in topics for each in bag.decoded(name, stamped_links)), key=lambda c: c[0]))
    tree, poses = _Tree(root, static), []
    for t in times:
        while changes and changes[0][0] <= t:
            tree.add(changes.popleft()[1])
        poses.append(tree.pose(frame))
    if times and not any(poses):
        raise SocialMetricsError(
            f"{bag.path}: no transform leads from '{root}' or the base to '{frame}', where the people are; "
            "record /tf and /tf_static too"
        )
    return poses


def _pose_of(robot: RobotState) -> Transform:
    return Transform.from_pose((*robot.position, 0.0, 0.0, 0.0, robot.yaw))


def _moved(people: People, pose: Transform, keeps_velocity: bool) -> People:
    def turned(vectors: Floats) -> Floats:
        return vectors @ pose.rotation[:2, :2].T

    ids = [f"{name} (person)" if name == ROBOT_ID else name for name in people.ids]
    return People.of(
        ids, turned(people.position) + pose.translation[:2], turned(people.velocity) if keeps_velocity else None
    )
