"""Bags of a guard's inputs: made up, and converted from the Intel Research Lab's log."""

import bz2
import math

import numpy as np

from social_metrics.core.frames import Link, Transform, wrap_angle
from social_metrics.core.odometry import Odometry
from social_metrics.io.bags import BagWriter
from social_metrics.wire.layouts import serialize
from social_metrics.wire.links import encode_links
from social_metrics.wire.odometry import ODOMETRY, TRANSFORMS, encode_odometry
from social_metrics.wire.scan import SCAN
from testbed.guard_rig import scan_fields

START = 1.7e9
_MOUNTING = ("/tf_static", TRANSFORMS, encode_links(0, [Link("base_link", "laser", Transform.identity())]))


def write_bag(path, messages, has_mounting=True):
    """`messages` are tuples of bag time, topic, type and fields."""
    messages = sorted(messages, key=lambda message: message[0])
    messages = [(messages[0][0], *_MOUNTING)] * has_mounting + messages
    with BagWriter(path) as writer:
        for topic, type_name in {message[1:3] for message in messages}:
            writer.add_topic(topic, type_name)
        for t, topic, type_name, fields in messages:
            writer.write(topic, t, serialize(type_name, fields))
    return path


def intel_lab_bag(log, path, is_retimed=False):
    """Bag time is the latest stamp so far, since the stamps step back. The log has no twist, so poses give it.

    `is_retimed` replaces the stamps by even ones, in the order of the lines.
    """
    with bz2.open(log, "rt") as lines:
        rows = [line.split() for line in lines if line.startswith(("ODOM", "FLASER"))]
    stamps = np.array([float(row[-3]) for row in rows])
    if is_retimed:
        stamps = START + 0.1 * np.cumsum([row[0] == "ODOM" or 1e-3 for row in rows])
    poses = np.array([row[1:4] for row in rows if row[0] == "ODOM"], float)
    # The base reports every 0.1 s; the stamps are those of a logger that took the reports in bursts.
    steps = np.diff(poses, axis=0, prepend=poses[:1])
    velocities = 10 * (steps[:, 0] + 1j * steps[:, 1]) * np.exp(-1j * poses[:, 2])
    odometry = zip(poses, velocities.real, 10 * wrap_angle(steps[:, 2]), strict=True)
    geometry = {"angle_min": -math.pi / 2, "angle_max": math.radians(89), "angle_increment": math.radians(1)}
    messages = []
    for row, stamp, t in zip(rows, stamps, np.maximum.accumulate(stamps), strict=True):
        if row[0] == "ODOM":
            pose, speed, yaw_rate = next(odometry)
            messages.append((t, "/odom", ODOMETRY, encode_odometry(Odometry(stamp, *pose, speed, 0, yaw_rate))))
        else:
            messages.append(
                (t, "/scan", SCAN, scan_fields(np.array(row[2:182], float), stamp, range_max=80, **geometry))
            )
    return write_bag(path, messages)
